import random

import numpy as np
import pytest
import torch

from stream_norm.model.paper.ensemble import Ensemble
from stream_norm.training.paper.network import Member, pad

CPU = torch.device("cpu")
LABELS = 12


@pytest.fixture(scope="module")
def members():
    torch.manual_seed(0)
    return [Member(30, LABELS, embedding=24, hidden=64).eval() for _ in range(3)]


@pytest.fixture(scope="module")
def sequences():
    chance = random.Random(0)
    return [tuple(chance.choices(range(30), k=chance.randint(2, 25))) for _ in range(250)]


def ensemble_of(members, device=CPU):
    return Ensemble(
        [{name: values.numpy() for name, values in m.state_dict().items()} for m in members], device
    )


def distributions(ensemble, sequences):
    labels, probabilities = ensemble.rank(sequences, LABELS)
    return np.take_along_axis(probabilities, np.argsort(labels), axis=1)


@torch.no_grad()
def test_it_multiplies_the_distributions_of_the_plain_networks(members, sequences):
    product = torch.stack([member(*pad(sequences, CPU)).softmax(dim=1) for member in members]).prod(dim=0)
    root = product ** (1 / len(members))
    expected = root / root.sum(dim=1, keepdim=True)
    np.testing.assert_allclose(distributions(ensemble_of(members), sequences), expected, rtol=0.01)


def test_a_result_does_not_depend_on_the_batch(members, sequences):
    ensemble = ensemble_of(members)
    alone = np.concatenate([distributions(ensemble, [sequence]) for sequence in sequences])
    np.testing.assert_allclose(distributions(ensemble, sequences), alone, rtol=1e-9)


def test_a_cpu_without_int8_instructions_gives_the_same_numbers(members, sequences, monkeypatch):
    results = []
    for present in (True, False):
        monkeypatch.setattr(torch.cpu, "get_capabilities", lambda present=present: {"avx512_vnni": present})
        results.append(distributions(ensemble_of(members), sequences))
    np.testing.assert_array_equal(*results)


def test_off_the_cpu_nothing_is_read_back_before_the_end(members, sequences, monkeypatch):
    # A meta tensor has no values, so any step that waited for one would raise.
    downloads = []
    monkeypatch.setattr(torch.Tensor, "cpu", lambda tensor: downloads.append(1) or torch.zeros(tensor.shape))
    labels, _ = ensemble_of(members, torch.device("meta")).rank(sequences[:3], 2)
    assert (labels.shape, downloads) == ((3, 2), [1])


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA GPU")
def test_a_gpu_agrees_with_the_cpu(members, sequences):
    on_gpu = distributions(ensemble_of(members, torch.device("cuda")), sequences)
    np.testing.assert_allclose(on_gpu, distributions(ensemble_of(members), sequences), rtol=0.01)
