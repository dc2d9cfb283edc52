"""Write data/survey.csv: a simulated survey of a gym's members, laid out as Google Forms exports it."""

from pathlib import Path

import numpy as np
import pandas as pd

SHARES = [0.34, 0.27, 0.22, 0.17]  # athletes, sociable members, those short of time, those drifting away
AGREEMENT = ["Strongly disagree", "Disagree", "Neutral", "Agree", "Strongly agree"]
IMPORTANCE = ["Not at all important", "Slightly important", "Moderately important", "Very important"]
IMPORTANCE += ["Extremely important"]
IMPORTANT = "7. How important is each of the following when you choose a gym? [{}]"
AGREE = "8. To what extent do you agree with the following statements? [{}]"

# Each question has its answers, and for each segment the place among them that is typical.
SINGLE = {
    "1. What is your age group?": (["18-24", "25-34", "35-44", "45-54", "55-64"], [2, 3.6, 2.8, 3]),
    "2. What is your gender?": (["Female", "Male"], [1.6, 1.3, 1.5, 1.5]),
    "3. Which membership plan are you on?": (["Off-peak", "Standard", "Premium"], [2.7, 1.7, 2, 1.5]),
    "4. How often do you visit the gym? (Please select one)": (
        ["Never", "Rarely", "Sometimes", "Often", "Always"],
        [4.7, 3.8, 3, 1.8],
    ),
    IMPORTANT.format("Free weights and equipment"): (IMPORTANCE, [4.7, 2, 3, 2.4]),
    IMPORTANT.format("Group classes"): (IMPORTANCE, [1.8, 4.7, 2, 2.5]),
    IMPORTANT.format("Long opening hours"): (IMPORTANCE, [3.5, 2.2, 4.8, 2.4]),
    IMPORTANT.format("Low price"): (IMPORTANCE, [2, 2.8, 2.5, 4.7]),
    AGREE.format("I train towards a clear goal"): (AGREEMENT, [4.7, 2.7, 2.8, 1.7]),
    AGREE.format("I have made friends at the gym"): (AGREEMENT, [3, 4.7, 1.6, 1.7]),
    AGREE.format("I struggle to find the time"): (AGREEMENT, [1.7, 2, 4.7, 3.4]),
    AGREE.format("I feel out of place at the gym"): (AGREEMENT, [1.3, 1.7, 2.2, 4.3]),
    "9. On a scale of 1 to 5, how satisfied are you with your membership?": (range(1, 6), [4.2, 4.4, 3, 1.8]),
    "10. How easily distracted are you during a workout? (1 = not at all, 5 = very easily)": (
        range(1, 6),
        [1.5, 3.4, 2.3, 4.2],
    ),
    "11. Do you find it difficult to stay motivated? Please rate from 1 to 5.": (
        range(1, 6),
        [1.4, 2.2, 3, 4.6],
    ),
    "12. Have you considered cancelling in the last 3 months?": (["No", "Yes"], [1.05, 1.05, 1.35, 1.8]),
}
# Each option has, for each segment, the chance that it is ticked.
MULTIPLE = {
    "5. Which facilities do you use? (Select all that apply)": {
        "Weights room": [0.95, 0.15, 0.5, 0.2],
        "Cardio machines": [0.5, 0.4, 0.9, 0.7],
        "Studio": [0.1, 0.92, 0.1, 0.15],
        "Pool": [0.2, 0.5, 0.1, 0.25],
        "Café": [0.15, 0.8, 0.05, 0.1],
    },
    "6. When do you usually come? (Tick all that apply)": {
        "Early morning": [0.5, 0.1, 0.85, 0.1],
        "Daytime": [0.2, 0.85, 0.05, 0.3],
        "Evening": [0.85, 0.3, 0.4, 0.4],
        "Weekend": [0.7, 0.4, 0.2, 0.6],
    },
}


def survey(n: int = 400, seed: int = 0) -> pd.DataFrame:
    rng = np.random.default_rng(seed)
    segments, answers = rng.choice(len(SHARES), n, p=SHARES), {}
    for question, (levels, typical) in SINGLE.items():
        places = rng.normal(np.array(typical)[segments], 0.7 if len(levels) > 3 else 0.4).round()
        answers[question] = np.array(levels)[places.clip(1, len(levels)).astype(int) - 1]
    for question, options in MULTIPLE.items():
        chances = np.array(list(options.values())).T[segments]
        ticks = rng.random(chances.shape) < chances
        answers[question] = [", ".join(np.array(list(options))[row]) for row in ticks]
    times = pd.Timestamp("2025-03-03 09:00") + pd.to_timedelta(np.sort(rng.integers(0, 1_200_000, n)), "s")
    in_order = sorted(answers, key=lambda question: int(question.partition(".")[0]))
    return pd.DataFrame(
        {"Timestamp": times.strftime("%m/%d/%Y %H:%M:%S")} | {q: answers[q] for q in in_order}
    )


if __name__ == "__main__":
    survey().to_csv(Path(__file__).parent / "data" / "survey.csv", index=False)
