"""Commands use the profile that plain `behave` would use."""

import pytest

from harness import Project

SETTINGS = {
    "behave.ini": "[behave.userdata]\nprofile = from-settings\n",
    "pyproject.toml": '[tool.behave.userdata]\nprofile = "from-settings"\n',
}


@pytest.mark.parametrize(
    ("file", "command"),
    [
        ("behave.ini", "doctor"),
        ("behave.ini", "mutate"),
        ("behave.ini", "matrix"),
        ("behave.ini", "judge"),
        ("behave.ini", "capture --channel general"),
        ("pyproject.toml", "doctor"),
    ],
)
def test_a_command_looks_for_the_profile_in_behaves_settings(tmp_path, file, command):
    project = Project(tmp_path)
    project.write(file, SETTINGS[file])
    assert 'There is no profile "from-settings"' in project.start("hubspec", *command.split()).finish().output


def test_the_flag_wins_over_behaves_settings(tmp_path):
    project = Project(tmp_path)
    project.write("behave.ini", SETTINGS["behave.ini"])
    ran = project.start("hubspec", "doctor", "--profile", "from-flag").finish()
    assert 'There is no profile "from-flag"' in ran.output
