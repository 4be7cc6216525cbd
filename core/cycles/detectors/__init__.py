"""The registered detectors, in the order of their glyph segments."""

from rigwatch.core.cycles.detector import Detector
from rigwatch.core.cycles.detectors.correlation import CorrelationDifference
from rigwatch.core.cycles.detectors.level import Level
from rigwatch.core.cycles.detectors.regression import InputRegression
from rigwatch.core.cycles.detectors.sensor import SensorHealth
from rigwatch.core.cycles.detectors.shape import Shape
from rigwatch.core.cycles.detectors.spread import Spread

DETECTORS: dict[str, Detector] = {
    detector.key: detector
    for detector in (
        Level(),
        Shape(),
        Spread(),
        SensorHealth(),
        CorrelationDifference(),
        InputRegression(),
    )
}
