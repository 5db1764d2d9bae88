"""Images from files, and captions, against batched fp32 open_clip and transformers. Models are loaded beforehand."""

import tempfile
from pathlib import Path

import numpy as np
import open_clip
import torch
import transformers
from PIL import Image

from benchmarks.timing import empty_cache, report, timed
from minhwa_lib._util.progress import CORES
from minhwa_lib.corpus.images import Picture, load_picture
from minhwa_lib.features.extraction import Features, extract
from minhwa_lib.features.siglip import SIGLIP
from minhwa_lib.features.store import unit


class Files(torch.utils.data.Dataset):
    def __init__(self, pictures, transform):
        self.pictures, self.transform = pictures, transform

    def __len__(self):
        return len(self.pictures)

    def __getitem__(self, row):
        return self.transform(Image.open(self.pictures[row].file).convert("RGB"))


def peers(encoders):
    clip, _, crop = open_clip.create_model_and_transforms(f"local-dir:{encoders.image.checkpoint.folder}")
    siglip = transformers.SiglipModel.from_pretrained(encoders.multilingual.checkpoint.folder).eval()
    squash = open_clip.image_transform(224, False, 0.5, 0.5, resize_mode="squash", interpolation="bilinear")
    tokenizer = transformers.AutoTokenizer.from_pretrained(SIGLIP)

    def siglip_image(pixels):
        found = siglip.vision_model(pixel_values=pixels)
        return {"pooled": found.pooler_output, "tokens": found.last_hidden_state}

    def siglip_text(texts):
        ids = tokenizer(
            [text.lower() for text in texts], padding="max_length", max_length=64, truncation=True, return_tensors="pt"
        )
        return siglip.text_model(input_ids=ids["input_ids"]).pooler_output

    clip.eval()
    images = {
        "CLIP": (encoders.image, crop, lambda pixels: {"pooled": clip.encode_image(pixels)}),
        "SigLIP2": (encoders.multilingual, squash, siglip_image),
    }
    return images, {"en": lambda texts: clip.encode_text(open_clip.tokenize(texts)), "ko": siglip_text}


def cosine(first, second):
    return (unit(first) * unit(second)).sum(-1).mean()


def compare_images(name, pictures, encoder, transform, network):
    def plain():
        loader = torch.utils.data.DataLoader(Files(pictures, transform), 16, num_workers=CORES)
        return [network(batch) for batch in loader]

    encoder.finish([encoder.prepare(load_picture(pictures[0]))])
    theirs, batches = timed(plain)
    with empty_cache():
        ours, _ = timed(lambda: extract([(encoder, pictures)]))
        cosines = {
            key: cosine(Features(encoder, pictures, key)[:], torch.cat([b[key] for b in batches]).numpy())
            for key in batches[0]
        }
    report(
        name,
        ours,
        theirs,
        f"{len(pictures) / ours:.1f}/s; cosine " + ", ".join(f"{key} {value:.4f}" for key, value in cosines.items()),
    )


def compare_captions(name, texts, encoder, network):
    encoder.encode(["warm"])
    theirs, expected = timed(lambda: torch.cat([network(texts[at : at + 32]) for at in range(0, len(texts), 32)]))
    ours, found = timed(lambda: encoder.encode(texts))
    median = np.median((found * unit(expected.numpy())).sum(1))
    report(name, ours, theirs, f"{len(texts) / ours:.0f}/s; median cosine {median:.4f}")


@torch.inference_mode()
def main(study):
    encoders = study.features.encoders
    images, texts = peers(encoders)
    random = np.random.default_rng(0)
    pictures = [Picture(study.corpus.pictures[row].file) for row in random.permutation(len(study.corpus))[:96]]
    with tempfile.TemporaryDirectory() as folder:
        large = [Picture(Path(folder, f"{number}.jpg")) for number in range(32)]
        for source, target in zip(pictures, large, strict=False):
            image = load_picture(source).image
            pixels = np.asarray(
                image.resize([round(4000 * side / max(image.size)) for side in image.size], Image.Resampling.BICUBIC)
            )
            grain = random.integers(-6, 7, (*pixels.shape[:2], 1), np.int16)
            Image.fromarray((pixels + grain).clip(0, 255).astype(np.uint8)).save(target.file, quality=90)
        for name, peer in images.items():
            compare_images(f"{name}, {len(pictures)} images", pictures, *peer)
            compare_images(f"{name}, {len(large)} JPEGs of 4,000 px", large, *peer)
    captions = [text for text in dict.fromkeys(study.captions.masked.to_numpy().ravel()) if text]
    for language, name in (("en", "CLIP"), ("ko", "SigLIP2")):
        fitting = [text for text in captions if language == "ko" or text.isascii()]
        sample = [fitting[row] for row in random.permutation(len(fitting))[:192]]
        compare_captions(f"{name}, {len(sample)} captions", sample, encoders.reader_of(language), texts[language])
