import pytest

from fairycraft.studio import shelf


@pytest.fixture
def imported(tmp_path):
    def imported(content, name="story.txt", age=None, pages=None):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return shelf.book_from_file(path, age, pages)

    return imported
