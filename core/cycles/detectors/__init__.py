"""The registered detectors, in the order of their glyph segments."""

from rigwatch.core.cycles.detector import Detector
from rigwatch.core.cycles.detectors.correlation import CorrelationDifference
from rigwatch.core.cycles.detectors.regression import InputRegression

DETECTORS: dict[str, Detector] = {
    detector.key: detector for detector in (CorrelationDifference(), InputRegression())
}
