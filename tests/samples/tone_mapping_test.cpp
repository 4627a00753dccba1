// Runs the ToneMapping program on files in a folder of its own.

#include <gmock/gmock.h>
#include <stb/stb_image.h>
#include <stb/stb_image_write.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <vector>

namespace weft::test {
namespace {

namespace fs = std::filesystem;
using ::testing::HasSubstr;

class ToneMapping : public ::testing::Test {
 protected:
  ToneMapping() {
    fs::create_directory(folder_);
    fs::current_path(folder_);
  }
  ~ToneMapping() override {
    fs::current_path(folder_.parent_path());
    fs::remove_all(folder_);
  }

  // Returns what the program printed.
  static std::string run(const std::string& arguments, int expected_status) {
    const std::string command = "\"" TONE_MAPPING "\" " + arguments + " > printed 2>&1";
    const int status = std::system(command.c_str());  // NOLINT(bugprone-command-processor)
    std::ostringstream printed;
    printed << std::ifstream("printed").rdbuf();
    EXPECT_TRUE(WIFEXITED(status) && WEXITSTATUS(status) == expected_status) << printed.str();
    return printed.str();
  }

  static std::vector<int> channels_of(const char* png) {
    int width = 0;
    int height = 0;
    stbi_uc* data = stbi_load(png, &width, &height, nullptr, 3);
    std::vector<int> channels(data, data + 3 * width * height);
    stbi_image_free(data);
    return channels;
  }

 private:
  fs::path folder_ = fs::temp_directory_path() / ("weft-tone-mapping-" + std::to_string(getpid()));
};

TEST_F(ToneMapping, MakesASceneWhenGivenNoPicture) {
  EXPECT_THAT(run("", 0), HasSubstr("The results agree"));
  EXPECT_EQ(channels_of("tone_mapping.png").size(), 1600U * 900 * 3);
}

TEST_F(ToneMapping, AppliesExposureKneeAndGamma) {
  const std::vector<float> light = {0, 0.03125, 0.125, 0.25, 0.5, 1};
  stbi_write_hdr("two pixels.hdr", 2, 1, 3, light.data());
  run("'two pixels.hdr' --exposure 1 --knee=0.5 --gamma 2 --output out.png", 0);
  // Past the knee, 1 becomes 3/4 and 2 becomes 7/8.
  EXPECT_EQ(channels_of("out.png"), (std::vector{0, 64, 128, 180, 221, 239}));
}

TEST_F(ToneMapping, NamesWhyAPictureCannotBeRead) {
  std::ofstream("text.hdr") << "hello";
  std::ofstream("huge.hdr") << "#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 90000 +X 90000\n";
  std::ofstream("xyz.hdr") << "#?RADIANCE\nFORMAT=32-bit_rle_xyze\n\n-Y 1 +X 1\nabcd";
  EXPECT_THAT(run("absent.hdr", 1), HasSubstr("'absent.hdr': No such file"));
  EXPECT_THAT(run(".", 1), HasSubstr("Is a directory"));
  EXPECT_THAT(run("text.hdr", 1), HasSubstr("not a Radiance"));
  EXPECT_THAT(run("huge.hdr", 1), HasSubstr("more than"));
  EXPECT_THAT(run("xyz.hdr", 1), HasSubstr("32-bit_rle_rgbe"));
  EXPECT_FALSE(fs::exists("tone_mapping.png"));
}

TEST_F(ToneMapping, RefusesAPictureThatIsCutShort) {
  // Only the wider one is stored with run lengths.
  for (const int width : {4, 64}) {
    const std::vector<float> light(3UL * width * 20, 0.5F);
    for (const int lost : {1, 2, 3, 30}) {
      stbi_write_hdr("cut.hdr", width, 20, 3, light.data());
      fs::resize_file("cut.hdr", fs::file_size("cut.hdr") - lost);
      EXPECT_THAT(run("cut.hdr", 1), HasSubstr("ends before")) << width << " wide, less " << lost;
    }
  }
}

TEST_F(ToneMapping, NamesABadOption) {
  EXPECT_THAT(run("--gamma dark", 1), HasSubstr("--gamma takes a number"));
  EXPECT_THAT(run("--knee", 1), HasSubstr("--knee needs a value"));
  EXPECT_THAT(run("--colour 1", 1), HasSubstr("unknown option '--colour'"));
  EXPECT_THAT(run("--device abacus", 1), HasSubstr("Weft"));
  EXPECT_THAT(run("--help", 0), HasSubstr("--exposure"));
}

}  // namespace
}  // namespace weft::test
