"""The Lightning loop: schedule, logs, checkpoints, resuming and several devices."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import lightning
import torch
from lightning.pytorch.callbacks import ModelCheckpoint
from lightning.pytorch.loggers import CSVLogger
from lightning.pytorch.utilities import rank_zero_only

from audionn.devices import best_device, has_fast_bfloat16
from audionn.training.muon import Muon
from soundscene.errors import InputError

CHECKPOINT = "last.ckpt"
WARM_UP_STEPS = 100
DECAY_SHARE = 0.6


class Learner(lightning.LightningModule):
    """Subclasses give `losses`, of which the one named "loss" is minimised."""

    def __init__(self, peak_lr: float, weight_decay: float) -> None:
        super().__init__()
        self.peak_lr, self.weight_decay = peak_lr, weight_decay

    def losses(self, batch: Any) -> dict[str, torch.Tensor]:
        raise NotImplementedError

    def lr_scale(self, step: int, last: int) -> float:
        """Warm up, hold, then fall to zero. The hold lets a resumed run be given more steps."""
        return min((step + 1) / WARM_UP_STEPS, 1, (last - step) / (last * DECAY_SHARE))

    def training_step(self, batch: Any) -> torch.Tensor:
        for group in self.trainer.optimizers[0].param_groups:
            group["lr"] = self.peak_lr * self.lr_scale(self.global_step, self.trainer.max_steps)
        loss = self.losses(batch)["loss"]
        self.log("loss", loss, prog_bar=True)
        return loss

    def validation_step(self, batch: Any) -> None:
        named = {f"valid/{name}": value for name, value in self.losses(batch).items()}
        self.log_dict(named, batch_size=1, sync_dist=True)

    def configure_optimizers(self) -> torch.optim.Optimizer:
        return Muon(
            [parameter for parameter in self.parameters() if parameter.requires_grad], self.peak_lr, self.weight_decay
        )


def process_rank() -> int:
    """Which of the devices this process trains on. Lightning runs the whole command again for each but the first."""
    return rank_zero_only.rank  # type: ignore[attr-defined]


def _read(checkpoint: Path) -> dict[str, Any]:
    return torch.load(checkpoint, "cpu", weights_only=True)


def steps_done(run: Path) -> int:
    checkpoint = run / CHECKPOINT
    return _read(checkpoint)["global_step"] if checkpoint.exists() else 0


def fit(
    learner: Learner, training: Iterable[Any], validation: Iterable[Any], run: Path, steps: int, devices: int = 1
) -> None:
    """Train up to `steps`, going on from the checkpoint in `run` when there is one."""
    device = best_device()
    # On the CPU, the devices are processes.
    most = torch.cuda.device_count() if device.type == "cuda" else 1 if device.type == "mps" else devices
    if devices > most:
        raise InputError(f"--devices is {devices}, but this machine has {most} GPU{'s' * (most > 1)}.")
    interval = min(steps, 500)
    trainer = lightning.Trainer(
        max_steps=steps,
        inference_mode=False,  # Cached index tables that validation makes must serve training too.
        accelerator=device.type,
        devices=devices,
        precision="bf16-mixed" if has_fast_bfloat16(device) else "32-true",
        gradient_clip_val=5,
        val_check_interval=interval,
        check_val_every_n_epoch=None,
        num_sanity_val_steps=0,
        log_every_n_steps=min(interval, 50),
        logger=CSVLogger(run, name="logs", flush_logs_every_n_steps=interval),
        callbacks=[
            ModelCheckpoint(
                run, Path(CHECKPOINT).stem, every_n_train_steps=min(interval, 100), enable_version_counter=False
            )
        ],
        enable_model_summary=False,
    )
    checkpoint = run / CHECKPOINT
    if checkpoint.exists() and _read(checkpoint)["state_dict"].keys() != learner.state_dict().keys():
        raise InputError(f"The run in {run} is of another version of this model; name a new --out.")
    trainer.fit(learner, training, validation, ckpt_path=checkpoint if checkpoint.exists() else None, weights_only=True)
    trainer.save_checkpoint(checkpoint, weights_only=False)
