"""The profile's known failures excuse one step of one scenario, and nothing else."""

FEATURE = """
    @chosen
    Scenario: As listed
      Then all is well
      And it fails
    Scenario: Elsewhere
      Then it fails differently
      And it fails
    Scenario: Mended
      Then all is well
    Scenario: Broken
      Then it breaks
    Scenario Outline: Rows
      When I say "yes"
      Then the reply contains "<word>"
      Examples:
        | word |
        | yes  |
        | no   |
"""


def listing(*entries, file="features/known.feature"):
    table = "[[known_failures]]\nfile = '{}'\nscenario = '{}'\nstep = '{}'\nwhy = 'Seen in 2.3'\n"
    return "".join(table.format(file, *entry) for entry in entries)


ENTRIES = listing(
    ("As listed", "it fails"),
    ("Elsewhere", "it fails"),
    ("Mended", "Then all is well"),
    ("Broken", "it breaks"),
    ("Rows", 'the reply contains "no"'),
)


def test_only_the_listed_step_is_excused(project, bot):
    project.feature("known", FEATURE)
    project.bot(bot.url, ENTRIES)
    ran = project.behave()
    outcomes = [each["verdict"]["outcome"] for each in ran.run["scenarios"]]
    assert outcomes == ["known", "failed", "failed", "broken", "passed", "known"]
    assert ran.scenario("As listed")["verdict"]["reason"] == "Seen in 2.3"
    assert "not where it is known to fail" in ran.message("Elsewhere")
    assert "remove the entry" in ran.message("Mended")


def test_a_known_failure_exits_zero_and_other_entries_may_be_unselected(project, bot):
    project.feature("known", FEATURE)
    project.bot(bot.url, ENTRIES)
    ran = project.behave("--tags", "@chosen")
    assert (ran.code, ran.outcomes) == (0, {"As listed": "known"})


def test_entries_that_name_nothing_are_all_refused(project, bot):
    project.feature("known", FEATURE)
    gone = listing(("As listed", "it fails"), file="features/gone.feature")
    project.bot(bot.url, listing(("As lisetd", "it fails"), ("Mended", "all is wlel")) + gone)
    ran = project.behave("--tags", "@chosen")
    assert (ran.code, ran.folder.exists()) == (1, False)
    assert 'no scenario "As lisetd". Did you mean "As listed"?' in ran.stderr
    assert 'no step "all is wlel". Did you mean "all is well"?' in ran.stderr
    assert "There is no file features/gone.feature" in ran.stderr
