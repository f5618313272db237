import pytest
from remote_kinds import with_input

from flake8_effects.catalog.places import Place, of_database, of_file

FILES = {
    Place.HERE: """
        a.csv /data/<chosen> out/<text> <operand>.csv C:/data/a.csv file:///a file://<chosen>
        memory://a local://a simplecache::file:///a out/s3://a out/a::s3://b""",
    Place.ELSEWHERE: """
        s3://b/a gs://<chosen> https://[::1]/a simplecache::s3://b/a zip://a.csv::s3://b/a.zip
        file://a::s3://b""",
    Place.EITHER: "<chosen> <text>/a.csv s<text> s3:<text> s3:/<chosen> <text>://b/a",
}
DATABASES = {
    Place.HERE: "sqlite:// sqlite:///<chosen> sqlite+aiosqlite:///a.db duckdb:///a.db",
    Place.ELSEWHERE: "postgresql://h/sqlite mysql+pymysql://<text>",
    Place.EITHER: "<text> <chosen>://h/a a.db",
}


def rows(table):
    return [(place, text) for place, texts in table.items() for text in texts.split()]


@pytest.mark.parametrize(("place", "location"), rows(FILES))
def test_place_of_a_file(place, location):
    assert of_file(with_input(location)) is place


@pytest.mark.parametrize(("place", "url"), rows(DATABASES))
def test_place_of_a_database(place, url):
    assert of_database(with_input(url)) is place
