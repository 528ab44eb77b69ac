#include "plugins/history/reports/Git.h"

#include "core/base/Error.h"
#include "plugins/history/reports/Sources.h"

#include <fmt/format.h>
#include <git2.h>
#include <git2/sys/hashsig.h>

#include <algorithm>
#include <unordered_map>

namespace latentlens::history {
namespace {

/// git's own threshold, in percent.
constexpr int renameSimilarity = 50;

template <typename T>
using Owned = std::unique_ptr<T, void (*)(T *)>;

void start()
{
    [[maybe_unused]] static const int started = git_libgit2_init();
}

void check(int status)
{
    if (status < 0)
        throw std::runtime_error(git_error_last()->message);
}

template <typename T, typename Create>
Owned<T> own(void (*release)(T *), Create create)
{
    start();
    T *made = nullptr;
    check(create(&made));
    return {made, release};
}

Owned<git_hashsig> signatureOf(const std::string &text)
{
    return own(git_hashsig_free, [&](git_hashsig **made) {
        return git_hashsig_create(made, text.data(), text.size(), GIT_HASHSIG_ALLOW_SMALL_FILES);
    });
}

class GitSources : public Sources
{
public:
    GitSources(const std::filesystem::path &folder, const std::string &revision)
        : m_place(fmt::format("the revision {} of {}", revision, folder.string()))
        , m_repository(own(git_repository_free, [&](git_repository **made) {
            return git_repository_open_ext(made, folder.c_str(), 0, nullptr);
        }))
    {
        const auto named = own(git_object_free, [&](git_object **made) {
            return git_revparse_single(made, m_repository.get(), revision.c_str());
        });
        const auto tree = own(git_object_free, [&](git_object **made) {
            return git_object_peel(made, named.get(), GIT_OBJECT_TREE);
        });
        const auto visit = [](const char *parent, const git_tree_entry *entry, void *self) {
            if (git_tree_entry_type(entry) == GIT_OBJECT_BLOB)
                static_cast<GitSources *>(self)->m_blobs[parent + std::string(git_tree_entry_name(entry))] =
                    *git_tree_entry_id(entry);
            return 0;
        };
        check(git_tree_walk(reinterpret_cast<const git_tree *>(tree.get()), GIT_TREEWALK_PRE, visit, this));
        for (const auto &[path, blob] : m_blobs)
            add(path);
    }

    std::string place() const override { return m_place; }

    std::string read(const std::string &path) const override
    {
        git_blob *made = nullptr;
        if (git_blob_lookup(&made, m_repository.get(), &m_blobs.at(path)) < 0)
            throw Error(Error::Kind::Input, path,
                        fmt::format("It cannot be read from {}: {}.", m_place, git_error_last()->message),
                        "Use a whole clone of the repository.");
        const Owned<git_blob> blob(made, git_blob_free);
        return {static_cast<const char *>(git_blob_rawcontent(made)), git_blob_rawsize(made)};
    }

private:
    std::string m_place;
    Owned<git_repository> m_repository;
    std::unordered_map<std::string, git_oid> m_blobs;
};

} // namespace

std::shared_ptr<Sources> gitSources(const std::filesystem::path &repository, const std::string &revision)
{
    try {
        return std::make_shared<GitSources>(repository, revision);
    } catch (const std::runtime_error &error) {
        throw Error(
            Error::Kind::Input, repository,
            fmt::format("The revision {} cannot be read: {}.", revision, error.what()),
            "Give a git repository, and with --revision a commit, tag or branch of it for each report.");
    }
}

std::vector<int> unchangedLines(const std::string &before, const std::string &after)
{
    git_diff_options options;
    check(git_diff_options_init(&options, GIT_DIFF_OPTIONS_VERSION));
    options.flags = GIT_DIFF_FORCE_TEXT | GIT_DIFF_INDENT_HEURISTIC;
    options.context_lines = 0;
    const auto patch = own(git_patch_free, [&](git_patch **made) {
        return git_patch_from_buffers(made, before.data(), before.size(), nullptr, after.data(), after.size(),
                                      nullptr, &options);
    });
    std::vector<int> lines;
    int shift = 0;
    const auto keepUpTo = [&](std::ptrdiff_t end) {
        while (std::ssize(lines) < end)
            lines.push_back(int(lines.size()) + shift);
    };
    for (std::size_t index = 0; index < git_patch_num_hunks(patch.get()); ++index) {
        const git_diff_hunk *hunk = nullptr;
        check(git_patch_get_hunk(&hunk, nullptr, patch.get(), index));
        // A hunk that only adds names the line before it.
        keepUpTo(hunk->old_start - (hunk->old_lines > 0 ? 1 : 0));
        lines.resize(lines.size() + hunk->old_lines, -1);
        shift += hunk->new_lines - hunk->old_lines;
    }
    keepUpTo(std::ranges::count(before, '\n'));
    return lines;
}

std::vector<int> findRenames(std::span<const std::string> vanished, std::span<const std::string> appeared,
                             Progress &progress)
{
    std::vector<Owned<git_hashsig>> signatures;
    for (const std::string &text : appeared)
        signatures.push_back(signatureOf(text));
    std::vector<std::tuple<int, int, int>> pairs;
    for (int from = 0; from < std::ssize(vanished); ++from) {
        progress.checkpoint();
        const Owned<git_hashsig> signature = signatureOf(vanished[from]);
        for (int to = 0; to < std::ssize(appeared); ++to) {
            const int similarity = vanished[from] == appeared[to]
                                       ? 101
                                       : git_hashsig_compare(signature.get(), signatures[to].get());
            if (similarity >= renameSimilarity)
                pairs.emplace_back(-similarity, from, to);
        }
    }
    std::ranges::sort(pairs);
    std::vector<int> renames(vanished.size(), -1);
    std::vector<bool> taken(appeared.size());
    for (const auto &[order, from, to] : pairs) {
        if (renames[from] < 0 && !taken[to]) {
            renames[from] = to;
            taken[to] = true;
        }
    }
    return renames;
}

} // namespace latentlens::history
