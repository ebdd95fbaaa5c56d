#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <memory>

#include "core/base/error.hpp"
#include "core/work/exports/movie.hpp"

namespace myofield::exports {
namespace {

/// A file without a name, which therefore is never left behind.
class ScratchFile {
public:
    ScratchFile() : file_(std::tmpfile(), std::fclose) { check(file_ != nullptr); }

    void append(const void* data, std::size_t bytes) {
        check(std::fwrite(data, 1, bytes, file_.get()) == bytes);
    }
    /// Its descriptor, at the start.
    int rewound() {
        check(std::fflush(file_.get()) == 0 && lseek(fileno(file_.get()), 0, SEEK_SET) == 0);
        return fileno(file_.get());
    }
    std::string contents() {
        const int descriptor = rewound();
        std::string bytes;
        std::array<char, 65536> piece{};
        for (ssize_t count = 0; (count = read(descriptor, piece.data(), piece.size())) != 0;) {
            check(count > 0);
            bytes.append(piece.data(), count);
        }
        return bytes;
    }

private:
    static void check(bool done) {
        if (!done) fail("cannot use a temporary file for the movie: ", std::strerror(errno));
    }

    std::unique_ptr<FILE, int (*)(FILE*)> file_;
};

/// Whether it succeeded. `streams` become its standard input, output and error.
bool runFfmpeg(std::vector<std::string> words, const std::array<int, 3>& streams) {
    std::vector<char*> arguments;
    arguments.reserve(words.size() + 1);
    for (std::string& word : words) arguments.push_back(word.data());
    arguments.push_back(nullptr);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    for (int i = 0; i < 3; ++i) posix_spawn_file_actions_adddup2(&actions, streams[i], i);
    pid_t child = 0;
    const int problem =
        posix_spawnp(&child, arguments[0], &actions, nullptr, arguments.data(), environ);
    posix_spawn_file_actions_destroy(&actions);
    if (problem == ENOENT) fail("an MP4 needs the program ffmpeg: install it, or export a GIF");
    if (problem != 0) fail("cannot run ffmpeg: ", std::strerror(problem));
    int status = 0;
    while (waitpid(child, &status, 0) < 0) {
        if (errno != EINTR) fail("cannot wait for ffmpeg: ", std::strerror(errno));
    }
    return WIFEXITED(status) && WEXITSTATUS(status) == 0;
}

}  // namespace

std::string encodeMp4(const Movie& movie) {
    static_assert(sizeof(io::Rgb) == 3);
    ScratchFile frames;
    std::string size;
    for (int frame = 0; frame < movie.frames; ++frame) {
        const Image<io::Rgb> picture = movie.draw(frame);
        size = concat(picture.columns(), 'x', picture.rows());
        frames.append(picture.data(), picture.size() * sizeof(io::Rgb));
    }
    // Slide programs play only 4:2:0, which needs even sides. The MP4 writer seeks, so it opens
    // its standard output as a file.
    const std::string command =
        concat("ffmpeg -loglevel error -f rawvideo -pixel_format rgb24 -video_size ", size,
               " -framerate ", movie.framesPerSecond,
               " -i pipe:0 -vf pad=ceil(iw/2)*2:ceil(ih/2)*2 -c:v libx264 -crf 18 -pix_fmt yuv420p"
               " -movflags +faststart -f mp4 -y /dev/fd/1");
    ScratchFile output;
    ScratchFile log;
    if (!runFfmpeg(split(command, ' '), {frames.rewound(), output.rewound(), log.rewound()})) {
        const std::string said = log.contents();
        fail("ffmpeg failed", said.empty() ? "" : ": ", said.substr(0, said.find('\n')));
    }
    return output.contents();
}

}  // namespace myofield::exports
