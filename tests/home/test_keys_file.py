import pytest
from hypothesis import given
from hypothesis import strategies as st

from covel_desktop.contract.errors import CovelError
from covel_desktop.home.files import HomeFile
from covel_desktop.home.keys_file import clean_key, edit_keys, parse_keys


@pytest.mark.parametrize("pasted", [" sk-test\n", '"sk-test"', "\u3000sk-test\r\n"])
def test_pasted_key_is_trimmed(pasted):
    assert clean_key(pasted) == "sk-test"


@pytest.mark.parametrize("pasted", ["sk-a\nsk-b", "sk-ａ", "sk-a\u200b", "Bearer sk-a", "k" * 5000])
def test_bad_key_is_refused_without_being_quoted(pasted):
    with pytest.raises(CovelError) as caught:
        clean_key(pasted)
    assert "sk-" not in caught.value.message


def test_only_the_keys_own_line_changes():
    before = "\ufeff".encode() + b"A_API_KEY=1\r\n" + "# 中转\r\n".encode("gbk") + b"B_API_KEY='2'"
    assert edit_keys(before, {"A_API_KEY": "new"}) == before.replace(b"=1", b"=new")
    assert edit_keys(before, {"A_API_KEY": None}) == before.replace(b"A_API_KEY=1\r\n", b"")
    assert edit_keys(before, {"C_API_KEY": "3"}) == before + b"\r\nC_API_KEY=3\r\n"


names = st.sampled_from(["A_API_KEY", "B_API_KEY", "302_AI_API_KEY"])
keys = st.text("abc=#$-", min_size=1, max_size=5)
lines = st.builds("{} = {}".format, names, keys | st.just("")) | st.sampled_from(["", "# a", "X=1"])


@given(st.lists(lines), st.sampled_from(["\n", "\r\n"]), st.dictionaries(names, keys | st.none()))
def test_edits_read_back_and_leave_the_rest(old_lines, newline, changes):
    before = newline.join(old_lines).encode()
    after = edit_keys(before, changes)
    expected = parse_keys(HomeFile("keys.env", before)).keys | changes
    assert parse_keys(HomeFile("keys.env", after)).keys == {n: k for n, k in expected.items() if k}
    for other in (b"# a", b"X=1"):
        assert after.count(other) == before.count(other)
