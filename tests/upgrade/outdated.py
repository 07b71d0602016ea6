"""A pytest plugin that names the tests of release 0.1.0 which must now fail, and how."""

import pytest

LIFTED = "a refusal was lifted", "DID NOT RAISE ArgumentError"
OTHER_STEPS = "test_other_steps_run_in_accelerate_and_are_named_by_our_loader"

# Each test's reason, and text from its failure.
OUTDATED = {
    "test_a_subclasss_own_getitem_is_called": LIFTED,
    "test_what_it_cannot_wrap_is_named": LIFTED,
    "test_what_it_cannot_honour_is_named[options0-collate_fn.*accelerate]": LIFTED,
    "test_what_it_cannot_honour_is_named[options1-batch_sampler.*accelerate]": LIFTED,
    "test_a_wrapper_of_ones_own_gets_a_hint": LIFTED,
    f"{OTHER_STEPS}[RandAugment]": LIFTED,
    f"{OTHER_STEPS}[erasing]": LIFTED,
    f"{OTHER_STEPS}[late grey]": LIFTED,
    "test_its_repr_says_which_steps_are_left_to_python": ("printed text", "Draws: Lanefeed's"),
    "test_by_default_a_worker_keeps_no_index": ("the index's default budget", "assert 10 == 0"),
    "test_all_that_was_promised_is_kept": ("the index's default budget", "max_bytes=1073741824"),
    "test_all_that_is_public_is_promised": ("it lists only the names of 0.1.0", "lanefeed.Views"),
}


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item):
    if item.name not in OUTDATED:
        return (yield)
    reason, text = OUTDATED[item.name]
    try:
        yield
    except (AssertionError, pytest.fail.Exception) as failure:
        if text not in str(failure):
            raise
        if item.name == "test_all_that_was_promised_is_kept":
            check_only_budgets_differ(item.module)
        pytest.xfail(reason)
    pytest.fail("this test passes again: take it out of OUTDATED")


def check_only_budgets_differ(module):
    """That test covers every name, so the rest of what it promises must still hold."""
    present = module.present_lines()
    for line in module.PROMISED:
        now = line.replace("max_bytes=1073741824", "max_bytes=None")
        now = now.replace("index_max_bytes=0", "index_max_bytes=None")
        assert any(module.honours(each, now) for each in present), line
