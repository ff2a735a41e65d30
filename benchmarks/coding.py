"""Iris codes as `recognition.match` takes them: None stands for a failure."""

from irisassets.errors import Failure


def code_or_none(iris, extractor):
    try:
        return iris.code(extractor)
    except Failure:
        return None
