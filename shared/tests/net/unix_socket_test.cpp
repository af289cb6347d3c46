#include <filesystem>
#include <fstream>

#include "support.hpp"

namespace twinrun::test {
namespace {

std::string socket_path() { return ::testing::TempDir() + "twinrun-" + std::to_string(getpid()) + ".socket"; }

SUITE_ON_EVERY_RUNTIME(UnixSocket);

TEST_P(UnixSocket, ListensAtAPathOrAnAbstractName) {
  run([] {
    for (const std::string& path : {socket_path(), '@' + socket_path()}) {
      const auto absent = path.starts_with('@') ? std::errc::connection_refused : std::errc::no_such_file_or_directory;
      EXPECT_EQ(code_of(UnixStream::connect(path)), absent);
      const UnixListener listener = must(UnixListener::bind(path));
      EXPECT_EQ(code_of(UnixListener::bind(path)), std::errc::address_in_use);
      const UnixStream client = must(UnixStream::connect(path));
      must(client.write_all("hello"));
      must(client.shutdown_write());
      EXPECT_EQ(read_to_end(must(listener.accept())), "hello");
      listener.close();
      EXPECT_EQ(code_of(UnixStream::connect(path)), absent);
    }
  });
}

TEST_P(UnixSocket, RefusesANameThatDoesNotFit) {
  run([] {
    EXPECT_EQ(code_of(UnixListener::bind(std::string(108, 'a'))), std::errc::filename_too_long);
    EXPECT_EQ(code_of(UnixListener::bind("")), std::errc::invalid_argument);
    EXPECT_EQ(code_of(UnixStream::connect(std::string_view("a\0b", 3))), std::errc::invalid_argument);
  });
}

TEST_P(UnixSocket, APairCarriesMoreThanItsBuffers) {
  const std::string text = numbered_text(std::size_t{1} << 20);
  run_scope([&](Scope& tasks) {
    auto [left, right] = must(UnixStream::pair());
    tasks.spawn([&text](UnixStream own) { must(own.write_all(text)); }, std::move(left));
    EXPECT_TRUE(read_to_end(right) == text);
    EXPECT_EQ(code_of(right.write("x")), std::errc::broken_pipe);
  });
}

TEST(UnixSocketFile, ABindThatFailsLeavesWhatWasThere) {
  std::ofstream(socket_path()) << "precious";
  run({.runtime = Runtime::p2},
      [] { EXPECT_EQ(code_of(UnixListener::bind(socket_path())), std::errc::address_in_use); });
  EXPECT_TRUE(std::filesystem::remove(socket_path()));
}

TEST(UnixSocketFile, AListenerThatClosesLeavesItsSuccessorsFile) {
  run({.runtime = Runtime::p2}, [] {
    const UnixListener old_server = must(UnixListener::bind(socket_path()));
    std::filesystem::remove(socket_path());
    const UnixListener new_server = must(UnixListener::bind(socket_path()));
    old_server.close();
    EXPECT_EQ(code_of(UnixStream::connect(socket_path())), std::error_code());
  });
  EXPECT_FALSE(std::filesystem::exists(socket_path()));
}

}  // namespace
}  // namespace twinrun::test
