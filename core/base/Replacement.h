#pragma once

#include "base/Error.h"

#include <filesystem>
#include <optional>

// How one file gets new contents. base/Write.h decides when, and is the only user.
namespace weft {

std::string lastSystemError();
bool writeAll(int descriptor, std::string_view bytes);

// A new file is renamed over the old one, which nobody then sees half written. Where a new file cannot be all that the
// old one is (its owner, its other names, its access list), the old one is overwritten instead.
class Replacement {
public:
    // `path` is as the user gave it, and `file` where its symbolic links lead.
    Replacement(std::string path, std::filesystem::path file);
    Replacement(const Replacement&) = delete;
    Replacement& operator=(const Replacement&) = delete;
    // Removes what was made for a replacement that did not happen.
    ~Replacement();

    const std::string& path() const { return m_path; }

    // Changes nothing yet. `text` must outlive commit().
    Result<void> prepare(std::string_view text, bool executable, bool mayBeUndone);
    // Returns the copy's name. An earlier copy with the same contents serves again.
    Result<std::string> keepCopy();
    Result<void> commit();
    // Whether the file is as it was.
    bool undo();

private:
    bool stage(bool executable);
    bool overwrite(std::string_view bytes);
    tl::unexpected<Error> cannotWrite() const;

    std::string m_path;
    std::filesystem::path m_file;
    std::string m_packed;
    std::string_view m_bytes;
    std::optional<std::string> m_earlier; // the bytes for undo()
    std::filesystem::path m_staged;
    std::filesystem::path m_newCopy;
    bool m_exists = false;
    bool m_inPlace = false;
    bool m_changed = false;
};

} // namespace weft
