"""`tilefft spectrogram`, judged by its picture."""

import unittest

import numpy as np
import scipy.io.wavfile
from command import CommandTest
from matplotlib.image import imread

RATE = 16000
PLOT = np.s_[44:544, 100:1100]  # The pixels inside the axes.


class SpectrogramTest(CommandTest):
    def draw(self, samples: np.ndarray, *options: object) -> np.ndarray:
        """The lightness of the picture."""
        sound, picture = self.folder / "in.wav", self.folder / "out.png"
        scipy.io.wavfile.write(sound, RATE, samples)
        self.succeed("spectrogram", sound, "-o", picture, "--device", "cpu", *options)
        return imread(picture).mean(axis=2)

    def test_a_chirp_is_a_rising_line(self) -> None:
        time = np.arange(2 * RATE) / RATE
        chirp = np.sin(2 * np.pi * (1000 * time + 500 * time**2))  # From 1 to 3 kHz.
        stereo = (20000 * np.stack([chirp, chirp / 2], axis=1)).astype(np.int16)
        for top, options in [(8000, []), (4000, ["--max-frequency", 4000, "--hop", 160])]:
            plot = self.draw(stereo, *options)[PLOT]
            hertz = (499.5 - plot.argmax(axis=0)) / 500 * top
            np.testing.assert_allclose(
                hertz[20:-20], np.linspace(1000, 3000, 1000)[20:-20], atol=50
            )

    def test_colours_are_decibels(self) -> None:
        tone = np.sin(2 * np.pi * 2000 * np.arange(RATE) / RATE)
        picture = self.draw(np.concatenate([tone, tone / 10]).astype(np.float32), "--range", 40)
        scale = picture[PLOT[0], 1150]
        quiet = picture[PLOT][:, 750].max()
        self.assertAlmostEqual(np.abs(scale - quiet).argmin() / 500 * 40, 20, delta=0.5)

    def test_the_powers_of_the_channels_are_averaged(self) -> None:
        tone = np.sin(2 * np.pi * 2000 * np.arange(RATE) / RATE).astype(np.float32)
        alone = self.draw(tone)
        # The whole pictures agree, and so do the decibels on their scales.
        for channels in [tone, -tone], [2 * tone, 0 * tone, 0 * tone, 0 * tone]:
            np.testing.assert_allclose(self.draw(np.stack(channels, axis=1)), alone, atol=0.005)

    def test_silence_and_a_single_sample_are_drawn(self) -> None:
        self.assertLess(self.draw(np.zeros(RATE, np.int16))[PLOT].max(), 0.05)
        self.assertGreater(self.draw(np.ones(1, np.float32))[PLOT].max(), 0.9)

    def test_bad_input_gets_one_line_and_leaves_the_output(self) -> None:
        sound, picture = self.folder / "in.wav", self.folder / "out.png"
        picture.write_text("earlier")
        for samples, options, complaint in [
            (np.zeros(0, np.int16), [], "no samples"),
            (np.array([0, np.nan], np.float32), [], "NaN"),
            (np.zeros(RATE, np.int16), ["--length", 2**20, "--hop", 1], "2^30"),
            (np.zeros(RATE, np.int16), ["--length", 1], "--length"),
        ]:
            scipy.io.wavfile.write(sound, RATE, samples)
            self.refuse(complaint, "spectrogram", sound, "-o", picture, *options)
        sound.write_text("This is not a sound, though it is long enough to be one.")
        self.refuse("in.wav", "spectrogram", sound, "-o", picture)
        self.assertEqual(picture.read_text(), "earlier")


if __name__ == "__main__":
    unittest.main()
