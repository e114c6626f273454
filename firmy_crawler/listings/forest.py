"""Decision trees as plain arrays: they load without pickle and run without scikit-learn."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from typing import IO, Any, Self

import numpy as np
from numpy.typing import NDArray

Row = Mapping[str, float]


@dataclass(slots=True)
class Forest:
    """The nodes of all trees, one after another. A leaf has itself for both children."""

    names: NDArray[np.str_]  # of the features
    labels: NDArray[np.str_]
    roots: NDArray[np.int32]
    feature: NDArray[np.int16]
    threshold: NDArray[np.float32]
    children: NDArray[np.int32]  # for a value up to the threshold, and above it
    votes: NDArray[np.float16]  # by label

    @classmethod
    def from_estimator(cls, estimator: Any, names: Sequence[str]) -> Self:
        trees = [member.tree_ for member in estimator.estimators_]
        roots = np.cumsum([0] + [tree.node_count for tree in trees[:-1]])
        children = []
        for root, tree in zip(roots, trees, strict=True):
            pairs = np.column_stack([tree.children_left, tree.children_right])
            children.append(root + np.where(pairs < 0, np.arange(tree.node_count)[:, None], pairs))
        return cls(
            np.array(names, dtype=str),
            estimator.classes_.astype(str),
            roots.astype(np.int32),
            np.concatenate([tree.feature.clip(0) for tree in trees]).astype(np.int16),
            np.concatenate([tree.threshold for tree in trees]).astype(np.float32),
            np.concatenate(children).astype(np.int32),
            np.concatenate([tree.value[:, 0] for tree in trees]).astype(np.float16),
        )

    @classmethod
    def load(cls, file: IO[bytes]) -> Self:
        return cls(**np.load(file))

    def save(self, file: IO[bytes]) -> None:
        np.savez_compressed(file, **{field.name: getattr(self, field.name) for field in fields(self)})

    def predict(self, rows: Sequence[Row]) -> list[str]:
        if not rows:
            return []
        # The links of a long list are described alike, so each distinct description is judged once.
        places: dict[tuple[tuple[str, float], ...], int] = {}
        order = [places.setdefault(tuple(row.items()), len(places)) for row in rows]
        values = to_matrix([dict(items) for items in places], self.names.tolist())
        nodes = np.tile(self.roots, len(values))
        owners = np.arange(len(values)).repeat(len(self.roots))
        moving = np.arange(len(nodes))
        while len(moving):
            at = nodes[moving]
            is_above = values[owners[moving], self.feature[at]] > self.threshold[at]
            nodes[moving] = reached = self.children[at, is_above.astype(np.intp)]
            moving = moving[reached != at]
        votes = self.votes[nodes].reshape(len(values), len(self.roots), -1).sum(axis=1, dtype=np.float32)
        return list(self.labels[votes.argmax(axis=1)[order]].tolist())


def to_matrix(rows: Sequence[Row], names: Sequence[str]) -> NDArray[np.float32]:
    return np.array([[row.get(name, 0) for name in names] for row in rows], dtype=np.float32)
