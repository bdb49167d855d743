"""Users' schemas: what is refused, and what a value that does not fit is told."""

from functools import reduce

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from referencing.exceptions import Unresolvable

from covel_desktop.contract.questions import RequestError
from covel_desktop.contract.validation import dotted
from covel_desktop.structured.schemas import Checker, check_schema
from covel_desktop.structured.tasks import Task
from tests.structured.replies import closed, holding, rejection, reply, work
from tests.support.servers import Response
from tests.support.strategies import json_values

TEXT = {"type": "string"}


def ref(target):
    return {"$ref": target}


def complaint(schema, value):
    check_schema(schema, ())
    return Checker(schema).complaint(value)


@pytest.mark.parametrize(
    ("part", "value", "said"),
    [
        (TEXT, 1, 'a: This must be of the type "string".'),
        ({"type": "integer"}, True, 'a: This must be of the type "integer".'),
        ({"type": "integer"}, 1.0, ""),
        ({"enum": ["是", 1]}, "否", 'a: This must be one of: "是", 1.'),
        ({"items": {"maximum": 5}}, [5, 6], "a[1]: This breaks “maximum”: 5."),
        (closed(b=TEXT), {}, "a.b: This is required, but missing."),
        (
            closed() | {"patternProperties": {"^x": {}}},
            {"x1": 1, "y": 1},
            "a.y: This field is not allowed here.",
        ),
        ({"multipleOf": 0.01}, 19.99, ""),
        ({"multipleOf": 0.01}, 10**400, ""),
        ({"multipleOf": 0.01}, 19.995, "a: This breaks “multipleOf”: 0.01."),
        ({"uniqueItems": True}, [1, True, [1], [True], {"a": 1}, {"a": 2}], ""),
        ({"uniqueItems": True}, [{"a": [1]}, {"a": [1.0]}], "a: This breaks “uniqueItems”: true."),
        ({"uniqueItems": False}, [1, 1], ""),
        ({"pattern": "\\u4e00\\d"}, "第一1条", ""),
        ({"pattern": "^a$"}, 1, ""),
        ({"pattern": "^a$"}, "a\n", 'a: This breaks “pattern”: "^a$".'),
        ({"pattern": "^(a+ ?)*$"}, "a" * 99 + "!", 'a: This breaks “pattern”: "^(a+ ?)*$".'),
        ({"pattern": "^(?!b)"}, "a", ""),
        ({"pattern": "^(?!b)"}, "b", 'a: This breaks “pattern”: "^(?!b)".'),
        ({"format": "date"}, "soon", ""),
        ({"const": ref("data")}, ref("data"), ""),
        (holding(**{"$ref": TEXT, "$id": TEXT}), {"$ref": "a"}, ""),
    ],
)
def test_complaints(part, value, said):
    assert complaint(holding(a=part), {"a": value}) == said


def test_a_part_that_allows_nothing():
    assert complaint(holding(a=False), {"a": 1}).endswith("This value is not allowed.")


@pytest.mark.parametrize(
    "target", ["#/$defs/a~1b", "#/definitions/%E5%90%8D", "#word", "#/properties/b"]
)
@pytest.mark.parametrize("root", [{}, {"$id": "urn:reply"}])
def test_references_inside_the_schema(target, root):
    mood = {"enum": ["calm"]}
    parts = {"$defs": {"a/b": mood | {"$anchor": "word"}}, "definitions": {"名": mood}}
    schema = root | holding(a=ref(target), b=mood) | parts
    assert [bool(complaint(schema, {"a": one})) for one in ("calm", "hot")] == [False, True]
    assert list(Task.of({"schema": schema}).labelled_fields) == ["a", "b"]


def test_recursion():
    tree = holding(name=TEXT, children={"items": ref("#")})
    tree["$schema"] = "http://json-schema.org/draft-04/schema#"
    value = reduce(lambda inner, _: {"children": [inner]}, range(3), {"name": 1})
    assert complaint(tree, value).startswith("children[0].children[0].children[0].name: ")


def test_recursion_through_many_fields_gives_a_bounded_outline():
    wide = holding(**{f"f{n}": ref("#") for n in range(100)})
    assert Task.of({"schema": wide}).labelled_fields == {}


@pytest.mark.parametrize("keyword", ["$ref", "$dynamicRef"])
def test_a_remote_reference_is_never_fetched(serve, keyword):
    server = serve(Response(200, TEXT))
    schema = holding(a={keyword: f"{server.url}/text.json"})
    with pytest.raises(RequestError, match="same schema"):
        check_schema(schema, ())
    with pytest.raises(Unresolvable):
        Checker(schema).complaint({"a": 1})
    assert server.requests == []


@pytest.mark.parametrize(
    ("schema", "place"),
    [
        ({}, "type"),
        ({"type": "array"}, "type"),
        (holding(a={"type": "text"}), "properties.a.type"),
        (holding(a={"required": True}), "properties.a.required"),
        (holding(a={"pattern": "("}), "properties.a.pattern"),
        (holding(a={"pattern": "a{99999999999}"}), ""),
        (holding(a={"$id": "inner"}), "properties.a.$id"),
        (holding(a={"$schema": "urn:other"}), "properties.a.$schema"),
        (holding() | {"$id": "//["}, "$id"),
        (holding(a=ref("#/$defs/gone")), "properties.a.$ref"),
        (holding(a=ref("other.json")), "properties.a.$ref"),
        (holding(a=ref("#/default")) | {"default": {"type": 5}}, "properties.a.$ref"),
        (holding(a=ref("#/properties/a")), "properties.a"),
        (holding() | {"allOf": [ref("#")]}, "allOf[0]"),
    ],
)
def test_refused_with_its_place(schema, place):
    with pytest.raises(RequestError) as caught:
        check_schema(schema, ())
    assert dotted(caught.value.place) == place


def test_too_deep_to_check():
    with pytest.raises(RequestError, match="nested"):
        check_schema(reduce(lambda inner, _: {"not": inner}, range(300), {}), ())


NAMES = st.sampled_from(["a", "b", "a.b", ""])
LEAVES = [True, False, {}, TEXT, {"type": "boolean"}, {"enum": []}, {"enum": ["", None, [1]]}]
parts = st.recursive(
    st.sampled_from([*LEAVES, ref("#"), ref("#/properties/a"), {"$dynamicRef": "#"}]),
    lambda inner: (
        st.dictionaries(st.sampled_from(["items", "not", "if", "additionalProperties"]), inner)
        | st.dictionaries(NAMES, inner, max_size=2).map(lambda fields: closed(**fields))
        | st.lists(inner, min_size=1, max_size=2).map(lambda some: {"oneOf": some})
    ),
    max_leaves=4,
)


@settings(max_examples=60)
@given(st.dictionaries(NAMES, parts, max_size=3), st.dictionaries(NAMES, json_values))
def test_any_schema_is_refused_or_usable(fields, value):
    try:
        task = work(holding(**fields), exactFields=[name for name in fields if name][:1])
    except RequestError as error:
        refused_at = error.place
    else:
        assert "should_refuse" in Task.of({"schema": task.schema}).request.questions
        error = rejection(task, reply(value))
        assert error is None or error.layer == "schema"
        return
    assert refused_at[0] == "task"
