import logging
import warnings

from evenlens.models.quiet import quiet


def test_blocks_that_overlap_as_in_two_threads_give_the_callers_settings_back():
    before, first, second = (logging.root.manager.disable, list(warnings.filters)), quiet(), quiet()
    first.__enter__()
    second.__enter__()
    first.__exit__(None, None, None)
    assert logging.root.manager.disable == logging.ERROR
    second.__exit__(None, None, None)
    assert (logging.root.manager.disable, warnings.filters) == before
