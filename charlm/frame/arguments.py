"""A flow's options as a command line."""

from argparse import SUPPRESS, Action, ArgumentParser, Namespace
from typing import Any, Literal, NoReturn, get_args, get_origin

from pydantic.fields import FieldInfo

from charlm.errors import InputError
from charlm.options import Options, flag
from charlm.sources import redact


class _Once(Action):
    """Left to itself, argparse keeps the last of two values without a word."""

    def __call__(
        self, parser: ArgumentParser, namespace: Namespace, values: Any, option: str | None = None
    ) -> None:
        if getattr(namespace, self.dest, None) not in (None, values):
            parser.error(f"{option} takes one value, but is given twice")
        setattr(namespace, self.dest, values)


class Parser(ArgumentParser):
    def __init__(self, *arguments: Any, **settings: Any) -> None:
        super().__init__(*arguments, **settings)
        self.register("action", None, _Once)

    def error(self, message: str) -> NoReturn:
        message = " ".join(map(redact, message.split(" ")))
        raise InputError(f"{message}. See `{self.prog} --help`.")


def parser_for(name: str, purpose: str, options: type[Options]) -> ArgumentParser:
    """It gathers strings only; the options' own declarations convert and check them."""
    parser = Parser(
        f"charlm {name}",
        "%(prog)s [options]",
        f"{purpose}.",
        argument_default=SUPPRESS,
        allow_abbrev=False,
        add_help=False,
    )
    groups = [g for g in options.__mro__ if issubclass(g, Options) and g.__doc__]
    # The most basic group that has an option gives it its heading.
    titles = {field: str(group.__doc__) for group in groups for field in group.model_fields}
    titles |= dict.fromkeys(options.main, "Main options")
    ordered = dict.fromkeys(["Main options", *(str(group.__doc__) for group in groups)])
    sections = {title: parser.add_argument_group(title) for title in ordered}
    for field in dict.fromkeys([*options.main, *options.model_fields]):
        argument = _argument(field, options.model_fields[field])
        sections[titles[field]].add_argument(flag(field), **argument)
    general = sections[titles["force"]]
    general.add_argument("--json", action="store_true", help="Print only the manifest on stdout")
    general.add_argument("--prefect", action="store_true", help="Use Prefect, server or not")
    general.add_argument("-h", "--help", action="help", help="Show this help")
    return parser


def _argument(field: str, declared: FieldInfo) -> dict[str, Any]:
    text = (declared.description or "").replace("%", "%%")
    kinds = (declared.annotation, *get_args(declared.annotation))
    placeholder = declared.title or field.upper()
    if bool in kinds:
        return {"action": "store_true", "help": text}
    choices = [str(c) for kind in kinds if get_origin(kind) is Literal for c in get_args(kind)]
    number = "N" if int in kinds else "X" if float in kinds else ""
    argument = {"metavar": "|".join(choices) or number or placeholder}
    if any(get_origin(kind) is list for kind in kinds):
        if int in kinds:
            return argument | {"action": "extend", "nargs": "+", "help": text}
        needed = "required; " if declared.is_required() else ""
        text = f"{text} ({needed}repeatable)".replace(") (", "; ")
        return argument | {"action": "append", "help": text}
    if declared.is_required():
        return argument | {"help": f"{text} (required)"}
    shown = declared.default not in (None, "")
    return argument | {"help": f"{text} (default: {declared.default})" if shown else text}
