"""A page as a tree, and what a reader sees in it."""

from html.parser import HTMLParser
from xml.etree.ElementTree import TreeBuilder


class _Parser(HTMLParser):
    def __init__(self):
        super().__init__()
        self.tree = TreeBuilder()

    def handle_starttag(self, tag, attributes):
        self.tree.start(tag, {name: value or "" for name, value in attributes})
        if tag in ("meta", "link"):
            self.tree.end(tag)

    def handle_endtag(self, tag):
        self.tree.end(tag)

    def handle_data(self, data):
        self.tree.data(data)


def parse(html):
    parser = _Parser()
    parser.feed(html)
    return parser.tree.close()


def page_of(run):
    return parse((run.path / "index.html").read_text("utf-8"))


def text(element):
    return " ".join("".join(element.itertext()).split())


def card(page, address):
    return page.find(f".//article[@id='{address}']")


def panel(page, address, title):
    (found,) = (d for d in card(page, address).iter("div") if d.findtext("h4") == title)
    return found


def chips(element):
    return [text(item) for item in element.iter("li")]


def rows(element):
    """The cells of the tables' bodies; chips as a list."""
    return [[chips(cell) or text(cell) for cell in row] for row in element.findall(".//tbody/tr")]


def figures(page, address):
    tiles = card(page, address).findall("dl/div")
    return {tile.findtext("dt"): text(tile.find("dd")) for tile in tiles}
