"""All that the page may ask."""

from lowlift.reviewing.live import (
    cards,
    columns,
    duplicates,
    grid,
    loading,
    overall,
    saving,
    suggestions,
)
from lowlift.reviewing.live.asking import Request

REQUESTS: list[type[Request]] = [
    *(overall.Revision, overall.Status, overall.History),
    *(overall.TakeBack, overall.MakeAgain, overall.Undo),
    *(columns.Overview, columns.ColumnSummary, columns.Values, columns.Clusters),
    *(columns.Merge, columns.Regroup, columns.Join),
    *(cards.Cards, cards.Accept, cards.Reject),
    *(grid.Layout, grid.Rows, grid.SetCell, grid.RemoveRows),
    *(suggestions.Proposals, suggestions.Preview, suggestions.Offers, suggestions.LookAgain),
    *(suggestions.Forms, suggestions.TryForm, suggestions.MakeSteps, suggestions.DeclineSteps),
    *(duplicates.FindGroups, duplicates.Groups, duplicates.MergeGroup),
    *(duplicates.KeepRowsApart, duplicates.MergeSureGroups),
    *(loading.LoadDecisions, saving.SaveTarget, saving.Save),
]
