"""The explorer from Python, with no browser; and that a browser reads every fragment as Python does."""

import doctest
import json
import random
from dataclasses import replace
from urllib.parse import urlencode

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from planted_viewer import ABOUT, CLASSES, COUNT, OBJECTS, PATCHES, START, publish, title, visit, work
from planted_viewer import browser as browser
from planted_viewer import page as page
from planted_viewer import run as run
from playwright.sync_api import expect

from minhwa_lib._util.errors import InputError
from minhwa_lib.report.viewer import Explorer, tiles, widget
from minhwa_lib.report.viewer.bundle import widget_module
from minhwa_lib.report.viewer.data import ViewerData
from minhwa_lib.report.viewer.packing import unpacked
from minhwa_lib.report.viewer.views import DEFAULT_VIEW

IDS = [f"w{number}" for number in range(COUNT)]
OFFERED = {
    "id": ["", "w0", "w1", "w7", "w89"],
    "search": [
        "work 1",
        "ＩＮＫ",
        "scolds  MAGPIE",
        "호랑",
        "\u1106\u1165\u11a8",
        " ",
        "a~*'(+%#=&",
        "</script>",
        "peony, magpies",
        "Hand C",
        "chong",
        "배",
        "본관 6504-17",
        "½ Ⅳ_x²",
        "w 1",
    ],
    "label": CLASSES,
    "source": ["North", "South & 남"],
    "era": ["early", "late"],
    "has": ["crane", "crane", "tiger"],
    "outcome": ["right", "wrong"],
    "object": OBJECTS,
    "opacity": ["70", "0", "12.5", "1e9"],
    "threshold": ["-3", "100"],
    "deleted": ["2.5", "60", "1000"],
    "overlay": ["0", "1"],
    "boxes": ["0", "1"],
    "saliency": ["0", "1"],
    "wall": ["0", "1"],
    "language": ["en", "ko"],
    "tab": ["", "motifs", "scans"],
    "motif": ["", "호랑이"],
    "like": ["1,2,3,4,w1"],
    "queue": ["labels"],
    "zoom": ["1.6", "10", "500"],
    "x": ["0.50001", "0.123456", "0.0001", "-0"],
    "y": ["0", "2"],
}


def random_fragment(seed):
    chance = random.Random(seed)
    keys = chance.sample(list(OFFERED), chance.randrange(9))
    return urlencode({key: chance.choice(OFFERED[key]) for key in keys})


def test_a_fresh_explorer_has_its_opening_painting_and_every_id(run):
    explorer = Explorer(run)
    assert (explorer.painting, explorer.fragment, explorer.matches) == (f"w{START}", f"id=w{START}", IDS)


def test_a_fragment_filters_at_once(run):
    explorer = Explorer(run)
    explorer.fragment = "label=flower&object=peony&saliency=1"
    assert (explorer.painting, explorer.matches) == (f"w{START}", IDS[1::3])
    explorer.fragment = "file:///book/explorer.html#outcome=wrong&label=animal"
    assert (explorer.painting, explorer.matches) == ("w0", IDS[::30])
    explorer.fragment = "has=crane"
    by_score = sorted(IDS[::4], key=lambda name: -work(IDS.index(name)).card["objects"][0])
    assert explorer.matches == sorted(by_score, key=lambda name: name not in IDS[::8])  # the guesses come last
    explorer.fragment = f"search=zebra&deleted={PATCHES + 1}"
    assert (explorer.fragment, explorer.matches) == (f"id=w{START}&search=zebra&deleted={PATCHES}", [])


@pytest.mark.parametrize(
    ("query", "numbers"),
    [
        ("Hand C", [12]),
        ("dragon", [14]),
        ("Peony, magpie", [11, 12, 13]),
        ("peony and magpie", [13, 11]),
        ("magpies", [11, 12, 13, 7]),
        ("본관 6504-17", [9]),
        ("6504-1", []),
        ("CHONG son", [14]),
        ("까치", [7]),
        ("배", [9]),
        ("w8", [8]),
    ],
)
def test_a_search_ranks_whole_words_and_ignores_punctuation(run, query, numbers):
    assert Explorer(run, fragment=urlencode({"search": query})).matches == [IDS[number] for number in numbers]


def test_another_painting_keeps_the_filters_but_not_the_zoom_holes_or_object(run):
    explorer = Explorer(run, painting="w3", fragment="id=w9&era=late&object=peony&deleted=5&zoom=2")
    assert explorer.fragment == "id=w3&era=late&object=peony&deleted=5&zoom=2"
    explorer.painting = "w5"
    assert (explorer.fragment, explorer.matches) == ("id=w5&era=late", IDS[1::2])
    explorer.painting = ""
    assert (explorer.painting, explorer.fragment) == ("w1", "id=w1&era=late")


@given(st.lists(st.tuples(st.sampled_from(["fragment", "painting", "browser"]), st.integers(0, 999)), max_size=6))
def test_the_attributes_always_agree_even_for_an_observer(run, steps):
    explorer, seen = Explorer(run), []

    def look(_=None):
        seen.append((explorer.fragment, explorer.painting, explorer.matches))

    explorer.observe(look, ["fragment", "painting", "matches"])
    for route, number in steps:
        if route == "painting":
            explorer.painting = IDS[number % COUNT]
        elif route == "fragment":
            explorer.fragment = random_fragment(number)
        else:
            explorer.set_state({"fragment": random_fragment(number)})
        look()
    for state in seen:
        fresh = Explorer(run, fragment=state[0])
        assert state == (fresh.fragment, fresh.painting, fresh.matches)


@pytest.mark.parametrize(
    ("attribute", "value", "message"),
    [
        ("painting", "w890", "no painting 'w890' .* did you mean 'w89'"),
        ("painting", "tiger", "no painting 'tiger' .* it has 90, such as 'w0'$"),
        ("fragment", "id=w890", "did you mean 'w89'"),
        ("fragment", "lable=flower", "no key 'lable'; did you mean 'label'"),
        ("fragment", "flower", "no key 'flower'"),
        ("fragment", "label=Flower", "no label 'Flower' .* did you mean 'flower'"),
        ("fragment", "source=Seoul", "no source 'Seoul' .* choose from North, South"),
        ("fragment", "era=lat", "did you mean 'late'"),
        ("fragment", "outcome=bad", "choose from right, wrong"),
        ("fragment", "has=cat", "no painting with 'cat' .* choose from crane, peony, tiger"),
        ("fragment", "object=tigre", "did you mean 'tiger'"),
        ("fragment", "language=fr", "choose from en, ko"),
        ("fragment", "tab=motif", "did you mean 'motifs'"),
        ("fragment", "saliency=yes", "must be 0 or 1"),
        ("fragment", "zoom=nan", "must be a number"),
        ("fragment", "opacity=half", "must be a number"),
    ],
)
def test_a_mistake_is_explained_and_changes_nothing(run, attribute, value, message):
    with pytest.raises(InputError, match=message):
        Explorer(run, **{attribute: value})
    explorer = Explorer(run, fragment="era=late")
    with pytest.raises(InputError, match=message):
        setattr(explorer, attribute, value)
    assert (explorer.painting, explorer.fragment, explorer.matches) == ("w1", "id=w1&era=late", IDS[1::2])


def test_runs_with_nothing_to_show(run, tmp_path):
    with pytest.raises(InputError, match="no explorer data"):
        Explorer(tmp_path)
    with pytest.raises(ValueError, match="not one of"):
        ViewerData(run).read("../../run.json")
    explorer = Explorer(publish(tmp_path, ABOUT | {"withheld": COUNT}, 0))
    assert (explorer.painting, explorer.fragment, explorer.matches) == ("", "", [])
    with pytest.raises(InputError, match="this run has none"):
        explorer.painting = "w0"


@given(st.integers(1, 30_000), st.integers(1, 30_000), st.integers(1, 100_000))
def test_tiles_stay_within_their_allowance_and_are_never_larger_than_the_scan(width, height, pictures):
    pixels = tiles.allowance(pictures)
    assert tiles.tiled_size((width, height), width, pixels) is None  # the preview has every pixel
    if size := tiles.tiled_size((width, height), width // 4, pixels):
        assert (size[0] - 1) * (size[1] - 1) <= pixels <= tiles.MOST_PIXELS
        assert size == (width, height) or width * height > pixels


@pytest.mark.parametrize(("version", "stored_grid", "grid"), [(1, 2, [2, 2]), (2, [1, 4], [1, 4])])
def test_older_data_is_read_as_todays(tmp_path, version, stored_grid, grid):
    maps = np.arange(8.0).reshape(4, 2)
    index = {"format": version, "grid": stored_grid, "objects": OBJECTS[:2], "start": 0, "cards": [{"id": "a-1"}]}
    files = {
        "index": index,
        "search": ["a-1 peony,magpie."],
        "works/0": {"objects": [0.2, 0.9], "named": [1], "maps": maps},
    }
    data = ViewerData(tmp_path)
    for name, content in files.items():
        data._write_data(name, content)
    assert Explorer(tmp_path, fragment="search=magpie").matches == ["a-1"]
    today = json.loads(data.read("works/0.js"))
    assert today["grid"] == data.index()["grid"] == grid
    assert [(each["score"], each["named"]) for each in today["objects"]] == [(0.2, False), (0.9, True)]
    assert unpacked(today["objects"][1]["map"]).tolist() == [1, 3, 5, 7]


def test_the_docstrings_example_runs(tmp_path):
    def demo_work(number):
        return replace(planted := work(number), card=planted.card | {"id": f"demo-{number + 1:04d}"})

    names = {"Explorer": Explorer, "run": publish(tmp_path, ABOUT, 10, demo_work)}
    outcome = doctest.testmod(widget, globs=names)
    assert outcome.attempted
    assert not outcome.failed


@pytest.mark.slow
def test_a_browser_reads_fragments_as_python_does(page, run):
    assert set(OFFERED) == set(DEFAULT_VIEW)
    explorer, data, fragments = Explorer(run), ViewerData(run), [random_fragment(seed) for seed in range(1000)]
    index = data.index()
    for number, card in enumerate(index["cards"]):
        card["number"] = number
    scripts = widget_module().replace("export default", "void")
    in_browser = page.evaluate(
        f"""([index, words, fragments]) => {{
        {scripts}
        return fragments.map(fragment => {{
            const state = {{...fromFragment(fragment, index), words}};
            state.id ||= opening(index, state).id;
            return [toFragment(state), state.id, matching(index, state).map(card => card.id).join(" ")];
        }});
    }}""",
        [index, json.loads(data.read("search.js")), fragments],
    )
    for fragment, expected in zip(fragments, in_browser, strict=True):
        explorer.fragment = fragment
        assert [explorer.fragment, explorer.painting, " ".join(explorer.matches)] == expected, fragment
    assert len({matches for _, _, matches in in_browser}) > 50


@pytest.mark.slow
@pytest.mark.parametrize("fragment", ["outcome=wrong", "search=magpie", "search=zebra"])
def test_the_book_opens_on_the_painting_that_python_names(page, run, fragment):
    visit(page, run, fragment)
    number = IDS.index(Explorer(run, fragment=fragment).painting)
    expect(title(page)).to_have_text(work(number).card["name"])
