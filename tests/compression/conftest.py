import pytest

from irisassets.datasets import synthetic


@pytest.fixture(scope="package")
def eye():
    image = synthetic.draw(1, "L", 1).image
    image.flags.writeable = False
    return image
