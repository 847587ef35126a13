"""A model in words, for the command line and the window."""

from ..core.fitting.methods import Method
from ..core.model.model import Model
from ..core.model.model_file import model_id


def describe_model(model: Model) -> dict[str, str]:
    """Facts about a model, by name."""
    card, scheme, texture = model.card, model.scheme, model.appearance.texture
    shape_share = model.shape.pca.variances.sum() / model.shape.pca.total_variance
    return {
        "Name": f"{card.name} ({model_id(model)})"
        + (", taught one person's face" if card.personal else ""),
        "Licence": card.licence,
        "Training": (
            f"{card.n_pictures} pictures, seed {card.seed}, effort {card.effort:g}, facefit "
            f"{card.facefit}"
        ),
        **(
            {"Quality": f"{card.quality}. Measured on {card.quality.held_out}"}
            if card.quality
            else {}
        ),
        "Scheme": (
            f"{scheme.name}: {scheme.n_points} points, {len(scheme.contours)} contours, "
            f"{len(scheme.mirror_pairs)} mirror pairs"
        ),
        "Detector": "dlib's face detector" if model.detector is None else "its own",
        "Views": "from profile to profile" if model.side_views else "from the front",
        "Irises": "yes" if model.irises else "no",
        "Shape": f"{model.shape.n_modes} modes, {shape_share:.1%} of the variance",
        "Texture": (
            f"{texture.pca.n_modes} global modes, "
            + (f"local ones in {len(texture.local.corners)} windows, " if texture.local else "")
            + f"{texture.mesh.width}×{texture.mesh.height} pixels"
        ),
        **{
            str(m): f"levels of {', '.join(map(str, model.fitter(m).sizes))} pixels" for m in Method
        },
    }
