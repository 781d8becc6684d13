#include "repository/Checkout.h"

#include "base/Files.h"

#include <git2.h>

#include <memory>

namespace weft {
namespace {

namespace fs = std::filesystem;

template <class T> using GitHandle = std::unique_ptr<T, void (*)(T*)>;

// Null if `open` fails.
template <class T, class Open, class... Arguments>
GitHandle<T> gitHandle(void (*release)(T*), Open open, Arguments... arguments) {
    T* opened = nullptr;
    return {open(&opened, arguments...) == 0 ? opened : nullptr, release};
}

template <class Get, class... Arguments> std::string gitText(Get get, Arguments... arguments) {
    git_buf buffer{};
    std::string text = get(&buffer, arguments...) == 0 ? std::string(buffer.ptr, buffer.size) : "";
    git_buf_dispose(&buffer);
    return text;
}

std::string lastGitError() {
    const git_error* error = git_error_last();
    return error ? error->message : "unknown cause";
}

void takeIndex(const fs::path& file, Checkout& checkout) {
    const auto index = gitHandle(git_index_free, git_index_open, file.c_str());
    if (!index)
        checkout.trouble = lastGitError();
    for (std::size_t i = 0; index && i < git_index_entrycount(index.get()); ++i) {
        std::string_view path = git_index_get_byindex(index.get(), i)->path;
        while (checkout.tracked.emplace(path).second)
            path = path.substr(0, path.rfind('/'));
    }
}

} // namespace

fs::path wholePath(const std::string& path) {
    std::error_code ignored;
    const fs::path whole = fs::absolute(path, ignored);
    return fs::is_directory(whole, ignored) ? fs::canonical(whole, ignored)
                                            : fs::weakly_canonical(whole.parent_path(), ignored) / whole.filename();
}

std::optional<std::string> pathWithin(const fs::path& folder, const fs::path& place) {
    const std::string start = folder / "";
    if (place == folder)
        return "";
    return place.native().starts_with(start) ? std::optional(place.native().substr(start.size())) : std::nullopt;
}

bool isFolder(const std::string& path) {
    std::error_code ignored;
    return path != "-" && fs::is_directory(path, ignored);
}

bool isCheckout(const fs::path& folder) {
    std::error_code ignored;
    return fs::is_regular_file(folder / ".git", ignored) || fs::exists(folder / ".git/HEAD", ignored);
}

std::optional<fs::path> checkoutAround(fs::path place) {
    for (; !isCheckout(place); place = place.parent_path())
        if (!place.has_relative_path())
            return std::nullopt;
    return place;
}

Checkout readCheckout(const fs::path& top) {
    // The owner's check guards those who run what a repository names. In CI the checkout is often another user's.
    [[maybe_unused]] static const bool isReady =
        git_libgit2_init() > 0 && git_libgit2_opts(GIT_OPT_SET_OWNER_VALIDATION, 0) == 0;
    const auto repository = gitHandle(git_repository_free, git_repository_open_ext, top.c_str(),
                                      unsigned{GIT_REPOSITORY_OPEN_NO_SEARCH}, nullptr);
    Checkout checkout;
    if (!repository) {
        checkout.trouble = lastGitError();
        checkout.excludeFiles = {top / ".git/info/exclude"};
        return checkout;
    }
    takeIndex(fs::path(git_repository_path(repository.get())) / "index", checkout);
    std::string users;
    if (const auto config = gitHandle(git_config_free, git_repository_config, repository.get())) {
        int ignoresCase = 0;
        checkout.ignoresCase =
            git_config_get_bool(&ignoresCase, config.get(), "core.ignorecase") == 0 && ignoresCase != 0;
        users = gitText(git_config_get_path, config.get(), "core.excludesfile");
    }
    checkout.excludeFiles = {users.empty() ? fs::path(configFolder("../git/ignore")).lexically_normal() : top / users,
                             fs::path(git_repository_commondir(repository.get())) / "info/exclude"};
    return checkout;
}

} // namespace weft
