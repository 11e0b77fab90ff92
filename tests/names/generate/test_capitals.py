import polars as pl
import pytest

from charlm.names.alphabet import fold
from charlm.names.generate.capitals import Capitals

PLACES = ["Frankfurt am Main", "Bad Ems", "Baden-Baden", "Lee's Summit", "St. Paul", "McKinney"]


@pytest.mark.parametrize(
    ("known", "expected"),
    [
        (PLACES, ["Neustadt am Berg", "St. John's", "Am Ober-Ulm", "McAllen", "ßal", "Ulm 2"]),
        (["emma", "mary ann"], ["jo beth", "x-y"]),
        (["ACME CORP", "IBM", "GROß"], ["NEW WORKS", "WEIß-CO"]),
        (["Red fox", "Grey wolf"], ["Blue heron"]),
        (["Москва", "Ростов-на-Дону", "Улан-Удэ"], ["Тверь-на-Оке"]),
        (["İzmir", "Iğdır", "İnegöl"], ["İzgöl", "Yeni İlçe"]),
        (["Indore", "Imphal", "Itarsi", "İnd"], ["Ipur"]),
        (["東京", "大阪"], ["京阪"]),
        (["007", "42"], ["1-2"]),
    ],
)
def test_names_are_capitalised_like_their_list(known, expected):
    assert Capitals(pl.Series(known)).apply(fold(pl.Series(expected))).to_list() == expected
