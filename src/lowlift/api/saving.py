"""Writing a result's rules, for every result that has some."""

from lowlift.api.job import Job
from lowlift.api.overwriting import keep_own_rules
from lowlift.files.outputs import PathName
from lowlift.rules import Rules


def write_rules(rules: Rules, path: PathName, job: Job, overwrite: bool) -> None:
    """Never over an input, and over a person's own rules only if told to `overwrite` them."""
    job.check_outputs(path)
    if not overwrite:
        keep_own_rules(path, rules)
    rules.write(path)
