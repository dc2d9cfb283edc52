"""model.json: the chosen clustering's rule, its portable rule, and what later rows are compared with."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from clusterreport.assigning.summary import Summary
from clusterreport.bundle.manifest import MODEL, read_manifest, read_model
from clusterreport.bundle.upgrade import upgrade_model
from clusterreport.errors import InputError
from clusterreport.methods.model import Model
from clusterreport.phrases import counted
from clusterreport.waves.summary import Wave

if TYPE_CHECKING:
    from clusterreport.study_view import StudyView

_FORMAT_1 = (
    "This bundle has format 1, whose rule needs the original rows and has no portable stand-in. "
    "Make the report again to get one."
)


def rules_as_stored(study: "StudyView") -> dict[str, Any] | None:
    """`portable` is null where the rule is portable itself, and the reason where there can be none."""
    if study.chosen is None:
        return None
    model = study.chosen.model
    try:
        portable: Any = None if study.chosen.portable is model else study.chosen.portable.to_dict()
    except InputError as error:
        portable = str(error)
    summary, wave = study.analysis.summary.to_dict(), study.wave.public(study.data.disclosure).model_dump()
    return model.to_dict() | {"portable": portable, "summary": summary, "wave": wave}


@dataclass(frozen=True)
class StoredRules:
    model: Model
    stand_in: Model | str | None  # or why there is none
    summary: Summary | None  # format 1 has none
    wave: Wave | None  # formats 1 and 2 have none

    @classmethod
    def read(cls, bundle: Path) -> "StoredRules":
        stored = read_model(bundle)
        if stored is None:
            raise InputError(
                "This report recommends no clustering, so there is none to assign to. Its verdict says why. "
                "To take one anyway, run again with --choose."
            )
        try:
            if read_manifest(bundle).format < 3:
                upgrade_model(stored)
            model = Model.from_dict(stored)
            portable = stored.get("portable", _FORMAT_1 if model.needs_training_rows else None)
            return cls(
                model,
                Model.from_dict(portable) if isinstance(portable, dict) else portable,
                Summary.from_dict(stored["summary"]) if "summary" in stored else None,
                Wave.model_validate(stored["wave"]) if "wave" in stored else None,
            )
        except (KeyError, TypeError, ValueError, AttributeError):
            raise InputError(f"'{bundle / MODEL}' is damaged. Get the bundle again.") from None

    @property
    def portable(self) -> Model:
        if isinstance(self.stand_in, str):
            raise InputError(self.stand_in)
        return self.stand_in or self.model


def stand_in_note(model: Model) -> str:
    """What a stand-in's user should know. Empty for a clustering's own rule."""
    if model.held_out_agreement is None:
        return ""
    columns = counted(len(model.preparation.encoders), "column")
    return (
        f"The portable rule is a stand-in on {columns}, which agreed with the clustering on "
        f"{model.held_out_agreement:.1%} of held-out rows."
    )
