import numpy as np
import pandas as pd
from sklearn.utils.estimator_checks import parametrize_with_checks

from qohort.features.phenotypes import PhenotypeClusters


@parametrize_with_checks([PhenotypeClusters(n_init=2)])
def test_scikit_learn_checks(estimator, check):
    check(estimator)


def test_the_published_cluster_sizes_and_their_means(papers):
    changes = pd.read_csv(papers / "expected_visit_changes.csv")[["cds_diff", "vlogs_diff"]]
    found = PhenotypeClusters().set_output(transform="pandas").fit_transform(changes)
    assert found.iloc[:, :4].sum().tolist() == [119, 34, 12, 11]
    means = changes.groupby(found["cluster_size"]).transform("mean")
    np.testing.assert_allclose(found[["cds_diff_mean", "vlogs_diff_mean"]], means)


def test_a_new_row_gets_the_training_clusters_figures():
    clusters = PhenotypeClusters(2, n_init=2).fit([[10], [12], [0], [1], [2]])
    np.testing.assert_allclose(clusters.transform([[50], [-3]]), [[0, 1, 11, 2], [1, 0, 1, 3]])
