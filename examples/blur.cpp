// Blurs the three planes of an image with a disc, as a lens out of focus does, and compares the
// result with direct sums.
// Usage: example-blur [DEVICE]

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <vector>

#include <tilefft/tilefft.hpp>

namespace tf = tilefft;

namespace {

constexpr int planes = 3, height = 120, width = 160, radius = 7, side = 2 * radius + 1;

/// A chequerboard with squares of another size in each plane, and black all round it.
float pixel(int plane, int y, int x) {
  const int square = 8 + 5 * plane;
  return y >= 0 && y < height && x >= 0 && x < width ? (y / square + x / square) % 2 : 0;
}

float blurred_pixel(const std::vector<float>& disc, int plane, int y, int x) {
  double sum = 0;
  for (int i = 0; i < side * side; ++i) {
    sum += disc[i] * pixel(plane, y + radius - i / side, x + radius - i % side);
  }
  return sum;
}

}  // namespace

int main(int argc, char** argv) try {
  const tf::queue queue(argc > 1 ? tf::find_device(argv[1]) : tf::best_device());
  std::vector<float> image(planes * height * width), disc(side * side);
  for (int i = 0; i < std::ssize(image); ++i) {
    image[i] = pixel(i / width / height, i / width % height, i % width);
  }
  for (int i = 0; i < std::ssize(disc); ++i) {
    disc[i] = std::hypot(i / side - radius, i % side - radius) <= radius;
  }

  tf::convolution_descriptor<float, tf::domain::real> desc({height, width}, {side, side});
  desc.mode = tf::convolution_mode::same;
  desc.number_of_transforms = planes;
  desc.scale = 1.0 / std::count(disc.begin(), disc.end(), 1.0F);
  const tf::convolution_plan plan = desc.commit(queue);
  const tf::prepared_filter lens = plan.prepare_filter(tf::buffer<float>(queue, disc));

  const tf::buffer<float> sharp(queue, image);
  tf::buffer<float> soft(queue, desc.output_count());
  plan.compute(sharp, lens, soft);

  const std::vector<float> result = soft.to_host();
  double squares = 0;
  for (int i = 0; i < std::ssize(result); ++i) {
    const float direct = blurred_pixel(disc, i / width / height, i / width % height, i % width);
    squares += std::pow(result[i] - desc.scale * direct, 2);
  }
  const double error = std::sqrt(squares / result.size());
  std::printf("The blurred image is within %.1e (RMS) of the direct sums.\n", error);
  return error < 1e-6 ? 0 : 1;
} catch (const tf::error& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
