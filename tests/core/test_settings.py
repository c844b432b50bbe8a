import pytest

from groundwell.core.errors import UsageError
from groundwell.core.settings import load_settings


def test_the_whole_contract_parses(write, tmp_path):
    folder = write(
        {
            "groundwell.toml": """\ufeff
exclude = ["drafts/**"]
[users]
sam = { groups = ["support"], region = "East" }
[[access]]
match = "data/orders.csv"
allow = ["support"]
hide_columns = ["phone"]
rows = "region = $region"
[[dates]]
match = "travel.pdf"
effective_to = 2025-12-31
"""
        }
    )
    trusted = tmp_path / "mine.toml"
    trusted.write_text('[[sources]]\nname = "wiki"\nurl = "https://wiki.example"\n[llm]\nmodel = "ollama:x"\n')
    settings = load_settings(folder, trusted)
    assert settings.users["sam"].model_extra == {"region": "East"}
    assert settings.access[0].hide_columns == ("phone",)
    assert str(settings.dates[0].effective_to) == "2025-12-31"
    assert (settings.sources[0].name, settings.llm.model) == ("wiki", "ollama:x")


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("exlude = []", "'exlude': unknown key"),
        ('[[access]]\nmatch = "a"', "access.0.allow"),
        ('[[access]]\nmatch = "a"\nallow = []\nhide_column = ["x"]', "hide_column': unknown key"),
        ('[[dates]]\nmatch = "a"\neffective_from = 2026-02-01\neffective_to = 2026-01-01', "before"),
        ("exclude = [", "TOML"),
        ('[models]\nembedder = "x"', "cannot set 'models'"),
        ('[llm]\nmodel = "openai:x"', "cannot set 'llm'"),
        ('store = "elsewhere"', "cannot set 'store'"),
        ('[[sources]]\nname = "a"\npath = "~"', "cannot set 'sources'"),
    ],
)
def test_a_bad_setting_is_named(write, text, said):
    with pytest.raises(UsageError, match=said):
        load_settings(write({"groundwell.toml": text}))


def test_a_missing_config_file_is_an_error(write, tmp_path):
    with pytest.raises(UsageError, match="does not exist"):
        load_settings(write({}), tmp_path / "absent.toml")
