"""Boosted decision trees as plain arrays: they load without pickle and run without scikit-learn."""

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
    bias: NDArray[np.float32]  # by label
    roots: NDArray[np.int32]  # by round and label
    depth: NDArray[np.int32]
    feature: NDArray[np.int32]
    threshold: NDArray[np.float32]
    children: NDArray[np.int32]  # for a value up to the threshold, and above it
    value: NDArray[np.float32]

    @classmethod
    def from_estimator(cls, estimator: Any, names: Sequence[str]) -> Self:
        """Converts a GradientBoostingClassifier with three or more classes and `init="zero"`."""
        trees = [member.tree_ for member in estimator.estimators_.flat]
        roots = np.cumsum([0] + [tree.node_count for tree in trees[:-1]])
        children = []
        for root, tree in zip(roots, trees, strict=True):
            pairs = np.column_stack([tree.children_left, tree.children_right])
            children.append(root + np.where(pairs < 0, np.arange(tree.node_count)[:, None], pairs))
        return cls(
            names=np.array(names, dtype=str),
            labels=estimator.classes_.astype(str),
            bias=np.zeros(len(estimator.classes_), dtype=np.float32),
            roots=roots.reshape(estimator.estimators_.shape).astype(np.int32),
            depth=np.array(estimator.max_depth, dtype=np.int32),
            feature=np.concatenate([tree.feature.clip(0) for tree in trees]).astype(np.int32),
            threshold=np.concatenate([tree.threshold for tree in trees]).astype(np.float32),
            children=np.concatenate(children).astype(np.int32),
            value=np.concatenate([tree.value.ravel() * estimator.learning_rate for tree in trees]).astype(np.float32),
        )

    @classmethod
    def load(cls, file: IO[bytes]) -> Self:
        return cls(**np.load(file))

    def save(self, file: IO[bytes]) -> None:
        np.savez_compressed(file, **{field.name: getattr(self, field.name) for field in fields(self)})

    def predict(self, rows: Sequence[Row]) -> list[str]:
        """Returns the likeliest label for each row of features."""
        if not rows:
            return []
        # Many links of a long list have equal features, so each distinct row is predicted once.
        places: dict[tuple[tuple[str, float], ...], int] = {}
        order = [places.setdefault(tuple(row.items()), len(places)) for row in rows]
        values = to_matrix([dict(items) for items in places], self.names.tolist())
        offsets = np.arange(0, values.size, len(self.names))[:, None, None]
        nodes = self.roots[None]
        for _ in range(self.depth):
            is_above = values.take(offsets + self.feature.take(nodes)) > self.threshold.take(nodes)
            nodes = self.children.take(2 * nodes + is_above)
        scores = self.value.take(nodes).sum(axis=1) + self.bias
        return list(self.labels[scores.argmax(axis=1)[order]].tolist())


def to_matrix(rows: Sequence[Row], names: Sequence[str]) -> NDArray[np.float32]:
    """Returns the rows as a matrix with a column for each name. A missing feature is 0."""
    return np.array([[row.get(name, 0) for name in names] for row in rows], dtype=np.float32)
