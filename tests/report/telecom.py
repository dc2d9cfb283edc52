"""A simulated table of a telecom's customers, in which seven columns say who has no internet."""

import numpy as np
import pandas as pd

EXTRAS = [
    "OnlineSecurity",
    "OnlineBackup",
    "DeviceProtection",
    "TechSupport",
    "StreamingTV",
    "StreamingMovies",
]


def telecom(n=600, seed=0):
    rng = np.random.default_rng(seed)
    group = rng.choice(4, n, p=[0.22, 0.3, 0.26, 0.22])  # phone only, new on fibre, loyal on fibre, on DSL

    def pick(levels, *chances):
        return np.array([rng.choice(levels, p=chances[each]) for each in group])

    def yes(*chances):
        return np.where(rng.random(n) < np.array(chances)[group], "Yes", "No")

    frame = pd.DataFrame({"customerID": [f"C-{row:05}" for row in range(n)]})
    frame["SeniorCitizen"] = (yes(0.03, 0.3, 0.2, 0.1) == "Yes").astype(int)
    frame["Partner"] = yes(0.5, 0.25, 0.8, 0.45)
    frame["tenure"] = rng.normal(np.array([32, 9, 60, 28])[group], 8).clip(1, 72).round().astype(int)
    frame["InternetService"] = np.array(["No", "Fiber optic", "Fiber optic", "DSL"])[group]
    for name in EXTRAS:
        frame[name] = np.where(group == 0, "No internet service", yes(0, 0.15, 0.85, 0.45))
    terms = ["Month-to-month", "One year", "Two year"]
    frame["Contract"] = pick(terms, [0.3, 0.3, 0.4], [0.96, 0.03, 0.01], [0.05, 0.2, 0.75], [0.4, 0.5, 0.1])
    frame["PaperlessBilling"] = yes(0.25, 0.85, 0.65, 0.5)
    charges = rng.normal(np.array([21, 80, 104, 55])[group], np.array([2, 7, 7, 7])[group])
    frame["MonthlyCharges"] = [f"${each:.2f}" for each in charges]
    frame["Churn"] = yes(0.06, 0.58, 0.1, 0.18)
    return frame
