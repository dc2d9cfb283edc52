"""Do clusters help to predict the target? A study of its own, fitted on training rows alone."""

from clusterreport.predict.compare import predict
from clusterreport.predict.result import Estimate, Prediction

__all__ = ["Estimate", "Prediction", "predict"]
