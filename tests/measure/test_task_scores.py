import numpy as np
import planted
import pytest
from sklearn.metrics import roc_auc_score

from evenlens import audit
from evenlens.metrics.vectors import unit


def test_a_multi_label_set_gets_the_mean_roc_auc_of_its_classes():
    (table, vectors), (task, images) = planted.people(5), planted.objects(10)
    task["class"] = [[name, "hill"] if name == "apple" else [name] for name in task["class"]]
    options = planted.options(vectors, task=task, task_vectors=images, task_templates=["{}"], task_metric="roc_auc")
    scores = unit(images) @ unit(planted.PlantedEncoder().encode_texts(planted.CLASSES)).T
    truth = np.array([[name in own for name in planted.CLASSES] for own in task["class"]])
    found = audit(table, words="charged", **options).headline["task.roc_auc"]
    assert found == pytest.approx(roc_auc_score(truth, scores))
