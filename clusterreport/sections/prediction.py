"""Whether clusters help to predict the target."""

import math
from typing import Any

from clusterreport.disclosure.control import Disclosure
from clusterreport.exhibits.blocks import Heading, bullets, footnote, hint, paragraph
from clusterreport.exhibits.formats import Number, as_count, as_score, decimals_for, fixed, percent
from clusterreport.exhibits.section import Section
from clusterreport.exhibits.tables import table
from clusterreport.exhibits.text import Text, badge, join, strong
from clusterreport.phrases import counted
from clusterreport.predict.result import Estimate, Prediction
from clusterreport.sections.page_one.outcomes import differences_remain
from clusterreport.sections.wording.sentences import capitalised, sentence
from clusterreport.sections.wording.values import label, quoted
from clusterreport.study_view import StudyView

_MOST_FLOWS = 8
_METRICS = {
    "RMSE": "RMSE is the typical error, in the target’s own units",
    "log loss": "Log loss measures how wrong the predicted probabilities are",
}


def prediction_section(study: StudyView) -> Section:
    """Nothing, without a target."""
    return Section(Heading("Prediction"), of=study, results=_prediction)


def _prediction(study: StudyView) -> list[Any]:
    result = study.prediction
    if result is None:
        return []
    if result.reason:
        return [paragraph(finding(study, result))]
    profiles = study.clusters.profiles
    is_class = result.target in profiles.categorical
    return [
        paragraph(
            join(strong(finding(study, result)), differences_remain(study), between=" "),
            f" This is a study of its own. {result.n_holdout:,} rows were set aside first. On the other "
            f"{result.n_train:,}, one {result.model} for all rows competed with approaches that cluster the "
            f"rows and fit one to each cluster, in {result.folds}-fold cross-validation.",
        ),
        _flows(result),
        _holdout(result, profiles.categories(result.target).chance_purity if is_class else None),
        _clusters(result, label(study, result.target), study.data.disclosure)
        if result.uses_clusters
        else None,
        bullets(result.notes),
    ]


def finding(study: StudyView, result: Prediction) -> str:
    """The answer in one sentence."""
    target = quoted(study, result.target)
    if result.reason:
        return f"No prediction of {target} was tried. {sentence(result.reason)}"
    if result.difference is None or result.global_holdout is None:
        return f"Clusters do not help to predict {target}: one model for all rows does as well."
    if result.difference.high < 0:
        gain = percent(-result.difference.value / result.global_holdout.value)
        return f"Clusters help to predict {target}: on unseen rows they lower the {result.metric} by {gain}."
    if result.difference.low > 0:
        return f"Clusters do not help to predict {target}: on unseen rows one model does better."
    return f"Clusters seemed to help to predict {target}, but unseen rows do not confirm it."


def _loss(value: float, beside: float) -> Number:
    """With the decimals that suit `beside`, so that a column lines up."""
    return as_score(value, decimals_for(beside, 3)) if beside >= 0.05 else Number(value)


def _flows(result: Prediction) -> list[Any]:
    flows = result.flows
    kept = flows.index.isin([*flows.index[:_MOST_FLOWS], result.chosen]) | (flows["method"] == "global")
    best, left_out = flows["loss"].min(), counted((~kept).sum(), "approach", "approaches")
    rows: list[list[Text]] = []
    for title, flow in flows[kept].iterrows():
        name = join(strong(title), badge("chosen")) if title == result.chosen else title
        rows.append([name, _loss(flow.loss, best), _loss(flow.se, best)])
    return [
        Heading("Cross-validation", 3),
        hint(f"{_METRICS[result.metric]}, so lower is better."),
        table(["Approach", capitalised(result.metric), "Standard error"], rows, density="compact"),
        footnote(None if kept.all() else f"Left out: {left_out} that did worse."),
    ]


def _holdout(result: Prediction, most_common: float | None) -> list[Any]:
    """`most_common` is the share of the target's most frequent class."""
    best = result.flows["loss"].min()

    def row(name: str, estimate: Estimate) -> list[Text]:
        value, low, high = (_loss(v, best) for v in (estimate.value, estimate.low, estimate.high))
        return [name, value, join(low, " to ", high)]

    estimates = {
        result.chosen: result.holdout,
        "One model for all rows": result.global_holdout,
        "Difference between the two": result.difference,
        "No model: the same guess for every row": result.baseline_holdout,
    }
    rows = [row(name, estimate) for name, estimate in estimates.items() if estimate]
    notes = ["These rows played no part in any choice."]
    if accuracy := result.accuracy:
        interval = f"{percent(accuracy.low)} to {percent(accuracy.high)}"
        notes.append(f"The chosen approach gets {percent(accuracy.value)} of them right ({interval}).")
    if accuracy and most_common:
        notes.append(
            f"Always guessing the most common value is right for {percent(most_common)} of the table."
        )
    if result.r_squared is not None:
        notes.append(f"The chosen approach has an R² of {fixed(result.r_squared)} on them.")
    return [
        Heading("On the rows set aside", 3),
        hint(notes),
        table(["Approach", capitalised(result.metric), "95% interval"], rows, density="compact"),
    ]


def _clusters(result: Prediction, target: str, disclosure: Disclosure) -> list[Any]:
    best, rows = result.flows["loss"].min(), list[list[Text]]()
    for name, c in result.clusters.iterrows():
        sizes = as_count(c.train_rows), as_count(c.holdout_rows)
        outcome = c.outcome if disclosure.allows(c.train_rows) else "Too few rows"
        losses = [c.loss, c.global_loss] if disclosure.allows(c.holdout_rows) else [math.nan] * 2
        model = "Its own" if c.own_model else "Shared"
        rows.append([str(name), *sizes, outcome, model, *(_loss(loss, best) for loss in losses)])
    header = ["Group", "Training rows", "Rows set aside", target, "Model", capitalised(result.metric)]
    return [
        Heading("The chosen approach’s groups", 3),
        hint("They were found on the training rows alone, and are not the clusters of the other sections."),
        table([*header, "With one model"], rows, density="compact"),
    ]
