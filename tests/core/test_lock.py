import errno
import fcntl

import pytest

from transferbounds import InputError
from transferbounds.core.lock import locked


def test_a_held_folder_is_refused_and_a_released_one_is_free(tmp_path):
    folder = tmp_path / "run-17:30"
    with locked(folder), pytest.raises(InputError, match="Another run is active"), locked(folder):
        pass
    with locked(folder):
        assert folder.is_dir()


@pytest.mark.parametrize("number", [errno.ENOSYS, errno.ENOLCK, errno.ENOTSUP, 524])
def test_a_file_system_without_flock_is_named(tmp_path, monkeypatch, number):
    def absent(*_):
        raise OSError(number, "not here")

    monkeypatch.setattr(fcntl, "flock", absent)
    with pytest.raises(InputError, match="has no flock"), locked(tmp_path):
        pass


def test_a_file_in_place_of_the_folder_is_named(tmp_path):
    (tmp_path / "taken").write_text("mine")
    with pytest.raises(InputError, match=r"Cannot write .*taken"), locked(tmp_path / "taken"):
        pass
