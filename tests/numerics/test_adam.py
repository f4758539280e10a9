import torch

from transferbounds.numerics.adam import FusedAdam


def test_it_equals_torchs_optimiser_and_skips_what_has_no_gradient():
    start = torch.randn(3, 7, generator=torch.Generator().manual_seed(0))
    ours, theirs = ([row.clone().requires_grad_() for row in start] for _ in range(2))
    settings = {"betas": (0.8, 0.9), "eps": 1e-3, "weight_decay": 0.1}
    fused = FusedAdam([ours[:2], ours[2:]], **settings)
    groups = [{"params": theirs[:2], "lr": 0.1}, {"params": theirs[2:], "lr": 0.3}]
    plain = torch.optim.AdamW(groups, **settings)
    for step in range(6):
        plain.zero_grad()
        for parts in (ours, theirs):
            sum(part.sin().sum() for part in parts[step % 2 :]).backward()
        fused.step([0.1, 0.3])
        plain.step()
    torch.testing.assert_close(ours, theirs)
