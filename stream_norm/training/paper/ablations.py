"""The paper's cross-validation table: the full system and three ablations, with Wilcoxon tests."""

from collections.abc import Sequence
from typing import NamedTuple

from scipy.stats import wilcoxon

from stream_norm.training.corpus import count_forms, other_folds
from stream_norm.training.job import TrainingJob
from stream_norm.training.paper.recipe import Experiment
from stream_norm.training.scoring import Scores, commonest_forms, mean_summary, score


class Ablation(NamedTuple):
    setting: str
    folds: list[Scores]
    published: str  # precision / recall / F1, from Min and Mott (2015)
    published_p: str


def run_ablations(job: TrainingJob) -> list[Ablation]:
    """The full system comes first. Only the row without neighbours trains members of its own."""
    experiment = Experiment(job)
    validate, folds = experiment.cross_validate, experiment.folds
    dictionary_only = [
        score(posts, commonest_forms(count_forms(other_folds(folds, left_out)), posts))
        for left_out, posts in enumerate(folds)
    ]
    return [
        Ablation("Full system", validate(), "89.40 / 71.11 / 79.19", ""),
        Ablation("No dictionary", validate(dictionary=False), "87.22 / 66.00 / 75.10", "0.043"),
        Ablation("No neighbours", validate(neighbours=False), "89.19 / 70.62 / 78.75", "0.225"),
        Ablation("Dictionary only", dictionary_only, "F1 77.86", "0.043"),
    ]


def wilcoxon_p(first: Sequence[float], second: Sequence[float]) -> float:
    """Two-sided, by the normal approximation, as in the paper."""
    return 1.0 if list(first) == list(second) else float(wilcoxon(first, second, method="approx").pvalue)


def ablation_table(ablations: Sequence[Ablation]) -> str:
    """In Markdown."""
    full = [fold.f1 for fold in ablations[0].folds]
    rows = [
        ["Setting", "Precision / recall / F1", "p", "F1 by fold", "Published", "Published p"],
        ["---"] * 6,
    ]
    for ablation in ablations:
        by_fold = [fold.f1 for fold in ablation.folds]
        means = " / ".join(f"{mean:.2f}" for mean in mean_summary(ablation.folds).values())
        p = "" if ablation is ablations[0] else f"{wilcoxon_p(full, by_fold):.3f}"
        listed = " ".join(f"{f1:.1f}" for f1 in by_fold)
        rows.append([ablation.setting, means, p, listed, ablation.published, ablation.published_p])
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)
