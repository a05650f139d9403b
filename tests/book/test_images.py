import numpy as np
import pytest
from PIL import Image, ImageCms
from pillow_heif import register_heif_opener

from fairycraft.book.images import read_image
from fairycraft.errors import FairyCraftError

register_heif_opener()


@pytest.fixture
def picture():
    """Red grows downwards and green to the right, so that any turn or flip shows."""
    down = Image.linear_gradient("L")
    channels = down, down.transpose(Image.Transpose.ROTATE_90), Image.new("L", down.size, 90)
    return Image.merge("RGB", channels).resize((96, 64))


def difference(one, other):
    return np.abs(np.asarray(one, float) - np.asarray(other, float)).mean()


@pytest.mark.parametrize("suffix", ["jpg", "png", "webp", "avif", "heic", "tiff"])
def test_a_sideways_photo_is_read_upright_without_its_metadata(picture, tmp_path, suffix):
    exif = Image.Exif()
    exif[0x0112], exif[0x013B] = 6, "Zoe's mother"
    stored = picture.transpose(Image.Transpose.ROTATE_90)
    stored.save(tmp_path / f"photo.{suffix}", exif=exif.tobytes())

    read = read_image(tmp_path / f"photo.{suffix}")

    assert difference(read, picture) < 3
    assert (read.mode, read.info, dict(read.getexif())) == ("RGB", {}, {})


def test_a_tag_of_the_wrong_type_does_not_spoil_a_photo(picture, tmp_path):
    exif = Image.Exif()
    exif[0x0112], exif[0x013B] = 6, "abc"
    spoilt = exif.tobytes().replace(b"\x01\x3b", b"\x01\x1a")  # a resolution, in letters
    picture.transpose(Image.Transpose.ROTATE_90).save(tmp_path / "photo.png", exif=spoilt)
    assert difference(read_image(tmp_path / "photo.png"), picture) == 0


def test_all_eight_orientations_agree(data):
    upright, *others = map(read_image, sorted(data.glob("photos/exif/*.jpg")))
    assert len(others) == 7
    assert max(difference(upright, other) for other in others) < 3


def test_every_sample_format_is_read(data):
    samples = {path.name: read_image(path) for path in data.glob("photos/formats/*")}
    assert {image.mode for image in samples.values()} == {"RGB"}
    assert samples["iphone.heic"].size == (3024, 4032)
    assert 110 < np.mean(samples["grey_16bit.png"]) < 145


@pytest.mark.parametrize("mode", ["RGBA", "LA", "P"])
def test_transparency_shows_white_paper(tmp_path, mode):
    Image.new("RGBA", (8, 8), (0, 0, 0, 0)).convert(mode).save(tmp_path / "clear.png")
    assert read_image(tmp_path / "clear.png").getpixel((0, 0)) == (255, 255, 255)


def test_cmyk_and_sixteen_bits_keep_their_colours(picture, tmp_path):
    picture.convert("CMYK").save(tmp_path / "print.jpg")
    Image.fromarray(np.full((8, 8), 0x4000, np.uint16)).save(tmp_path / "scan.png")
    assert difference(read_image(tmp_path / "print.jpg"), picture) < 3
    assert read_image(tmp_path / "scan.png").getpixel((0, 0)) == (64, 64, 64)


def test_a_colour_profile_is_applied_and_a_broken_one_ignored(tmp_path):
    srgb = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    swapped = srgb.replace(b"rXYZ", b"....").replace(b"bXYZ", b"rXYZ").replace(b"....", b"bXYZ")
    for profile, expected in [(swapped, (0, 0, 255)), (b"broken", (255, 0, 0))]:
        Image.new("RGB", (8, 8), "red").save(tmp_path / "red.png", icc_profile=profile)
        assert read_image(tmp_path / "red.png").getpixel((0, 0)) == pytest.approx(expected, abs=2)


def test_48_megapixels_are_read(tmp_path):
    Image.new("L", (8000, 6000)).save(tmp_path / "large.jpg")
    assert read_image(tmp_path / "large.jpg").size == (8000, 6000)


@pytest.mark.parametrize("side", [11_000, 20_000])
def test_too_many_pixels_are_refused_from_the_header_alone(tmp_path, side):
    path = tmp_path / "huge.png"
    Image.new("1", (side, side)).save(path)
    path.write_bytes(path.read_bytes()[:100])
    with pytest.raises(FairyCraftError, match="more than 120 megapixels"):
        read_image(path)


@pytest.mark.parametrize("content", [b"", b"Once upon a time", b"%!PS-Adobe-3.0 EPSF-3.0\n"])
def test_other_files_are_not_photos(tmp_path, content):
    (tmp_path / "story.jpg").write_bytes(content)
    with pytest.raises(FairyCraftError, match=r"story\.jpg is not a photo"):
        read_image(tmp_path / "story.jpg")


@pytest.mark.parametrize("suffix", ["jpg", "png", "webp", "avif", "heic"])
def test_a_truncated_photo_is_refused(tmp_path, suffix):
    path = tmp_path / f"cut.{suffix}"
    Image.effect_noise((200, 200), 60).convert("RGB").save(path)
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    with pytest.raises(FairyCraftError, match="is damaged"):
        read_image(path)


def test_a_missing_file_or_a_folder_is_named(tmp_path):
    for path in (tmp_path / "gone.jpg", tmp_path):
        with pytest.raises(FairyCraftError, match="There is no photo at"):
            read_image(path)
