"""model.json of formats 1 and 2 as format 3, in which each encoder has a tag and its own missing codes."""

from typing import Any

_RENAMED = {"weight": "stretch", "is_private": "has_private_numbers", "has_rare_answers": "has_private_names"}


def upgrade_model(stored: dict[str, Any]) -> None:
    """In place. Fields that are new since then have defaults that are right for these formats."""
    preparations = [stored["preparation"]]
    if isinstance(stored.get("portable"), dict):
        preparations.append(stored["portable"]["preparation"])
    if "summary" in stored:
        preparations.append(stored["summary"]["reader"])
    for preparation in preparations:
        codes, pattern = preparation.pop("missing_codes", {}), preparation.get("pattern")
        for encoder in preparation["encoders"] + (pattern["columns"] if pattern else []):
            encoder["missing_codes"] = codes.get(encoder["name"], [])
            for old in _RENAMED.keys() & encoder.keys():
                encoder[_RENAMED[old]] = encoder.pop(old)
            if "levels" in encoder:
                encoder |= {"type": "categorical", "has_private_names": bool(encoder.get("rare"))}
            elif (answers := encoder.pop("answers", {})) or encoder.get("has_private_names"):
                encoder |= {"type": "ordinal", "answers": answers}
            else:
                encoder["type"] = "numeric"
