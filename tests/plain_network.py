"""An independent implementation of the networks that the product batches."""

import torch
from torch import nn


def plain_network(layout, matrices):
    """The same network from torch's own layers."""
    modules = []
    for layer, matrix in zip(layout.layers, map(torch.tensor, matrices), strict=True):
        if layer.image:
            module = nn.Conv2d(layer.fan_in // 9, layer.units, 3, 1 if layer.max_pooling else 2, 1)
            module.weight.data = matrix[:-1].view(3, 3, -1, layer.units).permute(3, 2, 0, 1).clone()
        else:
            module = nn.Linear(layer.fan_in, layer.units)
            module.weight.data = matrix[:-1].T.clone()
        module.bias.data = matrix[-1].clone()
        modules.append(module)

    def run(x):
        for layer, module in zip(layout.layers, modules, strict=True):
            if layer.image:
                maps = module(x.view(len(x), *layer.image, -1).permute(0, 3, 1, 2))
                maps = nn.MaxPool2d(2, ceil_mode=True)(maps) if layer.max_pooling else maps
                x = maps.permute(0, 2, 3, 1).flatten(1)
            else:
                x = module(x)
            x = x if module is modules[-1] else getattr(torch, layout.activation)(x)
        return x[:, 0]

    return modules, run
