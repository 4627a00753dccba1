// Runs the sample programs. Each checks itself against host code; these tests check that both are right.

#include <gmock/gmock.h>

#define STB_IMAGE_IMPLEMENTATION
#define STB_IMAGE_WRITE_IMPLEMENTATION
#define STBI_ONLY_PNG
#include <stb/stb_image.h>
#include <stb/stb_image_write.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <string>
#include <vector>

#include "tests/samples/shell_test.h"

namespace weft::test {
namespace {

namespace fs = std::filesystem;
using ::testing::AllOf;
using ::testing::HasSubstr;

class Samples : public ShellTest {
 protected:
  static std::string run(const std::string& sample, int expected_status = 0) {
    return shell("\"$BUILD\"/bin/" + sample, expected_status);
  }

  static std::vector<int> channels_of(const char* png) {
    int width = 0;
    int height = 0;
    stbi_uc* data = stbi_load(png, &width, &height, nullptr, 3);
    std::vector<int> channels(data, data + 3 * width * height);
    stbi_image_free(data);
    return channels;
  }

  // The rest of the line that has `label`.
  static std::string after(const std::string& label, const std::string& printed) {
    const size_t start = printed.find(label);
    EXPECT_NE(start, std::string::npos) << printed;
    return printed.substr(start + label.size(), printed.find('\n', start) - start - label.size());
  }
};

TEST_F(Samples, EachHasHelp) {
  for (const std::string sample : {"FirstProgram", "GodRays", "MatrixMultiply", "ShallowWater", "ToneMapping"}) {
    EXPECT_THAT(run(sample + " --help"), HasSubstr("usage: " + sample));
  }
}

TEST_F(Samples, NameABadOption) {
  EXPECT_THAT(run("ToneMapping --gamma dark", 1), HasSubstr("--gamma takes a number"));
  EXPECT_THAT(run("ToneMapping --knee", 1), HasSubstr("--knee needs a value"));
  EXPECT_THAT(run("ToneMapping --colour 1", 1), HasSubstr("unknown option '--colour'"));
  EXPECT_THAT(run("ToneMapping --device abacus", 1), HasSubstr("Weft"));
  EXPECT_THAT(run("MatrixMultiply --size 1.5", 1), HasSubstr("--size takes a whole number"));
  EXPECT_THAT(run("ShallowWater --steps 1 --output absent/frame", 1), HasSubstr("cannot write 'absent/frame_001.png'"));
}

TEST_F(Samples, NameWhyAPictureCannotBeRead) {
  std::ofstream("text.hdr") << "hello";
  std::ofstream("huge.hdr") << "#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 90000 +X 90000\n";
  std::ofstream("xyz.hdr") << "#?RADIANCE\nFORMAT=32-bit_rle_xyze\n\n-Y 1 +X 1\nabcd";
  for (const std::string sample : {"GodRays", "ToneMapping"}) {
    EXPECT_THAT(run(sample + " absent.hdr --output out.png", 1), HasSubstr("'absent.hdr': No such file"));
    EXPECT_THAT(run(sample + " . --output out.png", 1), HasSubstr("Is a directory"));
    EXPECT_THAT(run(sample + " text.hdr --output out.png", 1), HasSubstr("not a Radiance"));
    EXPECT_THAT(run(sample + " huge.hdr --output out.png", 1), HasSubstr("more than"));
    EXPECT_THAT(run(sample + " xyz.hdr --output out.png", 1), HasSubstr("32-bit_rle_rgbe"));
  }
  EXPECT_FALSE(fs::exists("out.png"));
}

TEST_F(Samples, RefuseAPictureThatIsCutShort) {
  // Only the wider one is stored with run lengths.
  for (const int width : {4, 64}) {
    const std::vector<float> light(3UL * width * 20, 0.5F);
    for (const int lost : {1, 2, 3, 30}) {
      stbi_write_hdr("cut.hdr", width, 20, 3, light.data());
      fs::resize_file("cut.hdr", fs::file_size("cut.hdr") - lost);
      EXPECT_THAT(run("GodRays cut.hdr", 1), HasSubstr("ends before")) << width << " wide, less " << lost;
    }
  }
  std::ofstream("header.hdr") << "#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 8000 +X 8000\n";
  EXPECT_THAT(shell("ulimit -d 200000; \"$BUILD\"/bin/GodRays header.hdr", 1), HasSubstr("ends before"));
}

TEST_F(Samples, ToneMappingMakesASceneWhenGivenNoPicture) {
  EXPECT_THAT(run("ToneMapping"), HasSubstr("The results agree"));
  EXPECT_EQ(channels_of("tone_mapping.png").size(), 1600U * 900 * 3);
}

TEST_F(Samples, ToneMappingAppliesExposureKneeAndGamma) {
  const std::vector<float> light = {0, 0.03125, 0.125, 0.25, 0.5, 1};
  stbi_write_hdr("two pixels.hdr", 2, 1, 3, light.data());
  run("ToneMapping 'two pixels.hdr' --exposure 1 --knee=0.5 --gamma 2 --output out.png");
  // Past the knee, 1 becomes 3/4 and 2 becomes 7/8.
  EXPECT_EQ(channels_of("out.png"), (std::vector{0, 64, 128, 180, 221, 239}));
}

TEST_F(Samples, GodRaysMakesASceneWhenGivenNoPicture) {
  EXPECT_THAT(run("GodRays"), HasSubstr("The results agree"));
  EXPECT_EQ(channels_of("god_rays.png").size(), 1280U * 720 * 3);
}

TEST_F(Samples, GodRaysCastsAShadowAwayFromTheSun) {
  // In the dark, a sun at (30, 20) lights only the sky to its left.
  constexpr int kWidth = 61;
  constexpr int kHeight = 41;
  std::vector<float> light(3UL * kWidth * kHeight);
  const auto red = [](int x, int y) { return 3 * (y * kWidth + x); };
  for (int x = 20; x < 30; ++x) light[red(x, 19)] = light[red(x, 20)] = light[red(x, 21)] = 100;
  light[red(30, 20)] = 1000;
  stbi_write_hdr("sun.hdr", kWidth, kHeight, 3, light.data());
  EXPECT_THAT(run("GodRays sun.hdr"), HasSubstr("the sun at (30, 20)"));
  const std::vector<int> shown = channels_of("god_rays.png");
  EXPECT_GT(shown.at(red(5, 20)), 100);
  EXPECT_EQ(shown.at(red(55, 20)), 0);
  EXPECT_THAT(run("GodRays sun.hdr --sun-x 0 --sun-y 0.5"), HasSubstr("the sun at (0, 20)"));
  EXPECT_EQ(channels_of("god_rays.png").at(red(5, 20)), 0);
}

TEST_F(Samples, GodRaysTakesOnePixelOfAnyBrightness) {
  for (const float level : {0.0F, 1e38F}) {
    const std::vector<float> light(3, level);
    stbi_write_hdr("pixel.hdr", 1, 1, 3, light.data());
    run("GodRays pixel.hdr");
    EXPECT_EQ(channels_of("god_rays.png"), std::vector(3, level == 0 ? 0 : 255));
  }
}

TEST_F(Samples, MatrixMultiplyTakesSizesThatFillNoTile) {
  for (const std::string size : {"1", "131"}) {
    EXPECT_THAT(run("MatrixMultiply --size " + size),
                AllOf(HasSubstr("Naive"), HasSubstr("several results"), HasSubstr("The results agree")));
  }
}

TEST_F(Samples, ShallowWaterStaysStableAndKeepsItsMassThroughAllTheRain) {
  EXPECT_THAT(run("ShallowWater --width 128 --height 128 --steps 1500 --frames 2"), HasSubstr("The results agree"));
  EXPECT_EQ(channels_of("shallow_water_002.png").size(), 128U * 128 * 3);
  EXPECT_NE(channels_of("shallow_water_001.png"), channels_of("shallow_water_002.png"));
}

TEST_F(Samples, ShallowWaterAddsTheVolumeOfItsDrop) {
  // A hump of height h and radius r holds pi r^2 h / 4.
  EXPECT_NEAR(std::stod(after("at first + ", run("ShallowWater --steps 1 --frames 1"))), 3.1416 * 8 * 8 * 0.3 / 4,
              0.01);
}

#ifdef MPIEXEC
TEST_F(Samples, ShallowWaterGivesTheSameBitsOnOneTwoAndThreeRanks) {
  const std::string sample = "ShallowWater --width 160 --height 131 --steps 150 --frames 2 --output ";
  const std::string checksum = after("Checksum:", run(sample + "alone"));
  for (const std::string ranks : {"2", "3"}) {
    const std::string printed = shell("\"" MPIEXEC "\" -n " + ranks + " \"$BUILD\"/bin/" + sample + ranks);
    EXPECT_THAT(printed, HasSubstr(ranks + " ranks"));
    EXPECT_EQ(after("Checksum:", printed), checksum);
    EXPECT_TRUE(text_of(ranks + "_001.png") == text_of("alone_001.png"));
  }
}

TEST_F(Samples, ShallowWaterEndsAllRanksWhenOneFails) {
  EXPECT_THAT(shell("\"" MPIEXEC "\" -n 2 \"$BUILD\"/bin/ShallowWater --steps 4 --output absent/frame", 1),
              HasSubstr("cannot write"));
}
#endif

TEST_F(Samples, FirstProgramRunsOnWeftAndSaysWhenThereIsNoDevice) {
  EXPECT_THAT(run("FirstProgram"), AllOf(HasSubstr("Weft, OpenCL"), HasSubstr("The results agree")));
  EXPECT_THAT(shell("OCL_ICD_VENDORS=$PWD \"$BUILD\"/bin/FirstProgram", 1), HasSubstr("no OpenCL device"));
}

}  // namespace
}  // namespace weft::test
