import runpy

import numpy as np

from bridge.bluesky.embedded import Embedded


def test_the_kept_coefficients_are_those_that_bluesky_works_out():
    Embedded()
    import bluesky
    from bluesky.traffic.performance.openap import coeff

    assert bluesky.traf.perf.coeff is coeff.Coefficient()
    np.testing.assert_equal(vars(bluesky.traf.perf.coeff), vars(runpy.run_path(coeff.__file__)["Coefficient"]()))
