#include "core/store/Database.h"

#include "core/base/Files.h"

#include <fmt/format.h>
#include <sqlite3.h>

#include <cerrno>

namespace latentlens {
namespace {

constexpr int applicationId = 0x4c4c454e; // "LLEN"
constexpr int formatVersion = 2;
constexpr int busyMilliseconds = 60'000;

// Format 1. The journal stays in its default mode, since a write-ahead log does not work on a network file
// system.
constexpr const char *schema = R"(
CREATE TABLE runs (key TEXT PRIMARY KEY, analysis TEXT NOT NULL, folder TEXT NOT NULL, record TEXT NOT NULL,
                   version TEXT NOT NULL, finished TEXT NOT NULL);
CREATE TABLE study (name TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE classes (position INTEGER PRIMARY KEY, name TEXT NOT NULL);
CREATE TABLE sets (position INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE, relative_path TEXT NOT NULL,
                   absolute_path TEXT NOT NULL, format TEXT NOT NULL, content_hash TEXT NOT NULL,
                   run TEXT NOT NULL REFERENCES runs);
CREATE TABLE findings (position INTEGER PRIMARY KEY, severity TEXT NOT NULL, code TEXT NOT NULL,
                       message TEXT NOT NULL, fix TEXT NOT NULL);
CREATE TABLE marks (kind TEXT NOT NULL, name TEXT NOT NULL, set_name TEXT NOT NULL, sample TEXT NOT NULL,
                    fingerprint INTEGER NOT NULL, PRIMARY KEY (kind, name, set_name, sample, fingerprint)) WITHOUT ROWID;
)";

/// Part of the first transaction that writes, so a kill leaves one format or the other, and reading changes
/// nothing.
void migrate(SQLite::Database &connection)
{
    if (connection.execAndGet("PRAGMA user_version").getInt() == 1)
        connection.exec(
            "ALTER TABLE sets ADD COLUMN columns_run TEXT NOT NULL DEFAULT ''; "
            "CREATE TABLE IF NOT EXISTS unfinished (verb TEXT PRIMARY KEY); "
            "CREATE TABLE relabels (position INTEGER PRIMARY KEY AUTOINCREMENT, step INTEGER NOT NULL, "
            "set_name TEXT NOT NULL, sample TEXT NOT NULL, fingerprint INTEGER NOT NULL, "
            "class_name TEXT NOT NULL, class_index INTEGER NOT NULL); PRAGMA user_version = 2");
}

} // namespace

Database::Database(const std::filesystem::path &file, bool mayCreate)
    : m_file(file)
{
    try {
        m_connection.emplace(file.c_str(), SQLite::OPEN_READWRITE | (mayCreate ? SQLite::OPEN_CREATE : 0),
                             busyMilliseconds);
    } catch (const SQLite::Exception &exception) {
        fail(exception);
    }
    bool ready = false;
    read([&](SQLite::Database &connection) { ready = hasTables(connection); });
    if (ready)
        return;
    write([&](SQLite::Database &connection) {
        // Another process may have been quicker.
        if (!hasTables(connection))
            connection.exec(fmt::format("{} PRAGMA application_id = {}; PRAGMA user_version = 1;", schema,
                                        applicationId));
        migrate(connection);
    });
}

bool Database::hasTables(SQLite::Database &connection) const
{
    if (connection.execAndGet("SELECT count(*) FROM sqlite_schema").getInt() == 0)
        return false;
    if (connection.execAndGet("PRAGMA application_id").getInt() != applicationId)
        throw Error(Error::Kind::Storage, m_file, "This database is not a LatentLens project.",
                    "Choose another folder.");
    if (const int version = connection.execAndGet("PRAGMA user_version").getInt(); version > formatVersion)
        throw Error(
            Error::Kind::Storage, m_file,
            fmt::format(
                "A newer LatentLens wrote this project: it has format {}, and this version reads up to "
                "{}. It was left untouched.",
                version, formatVersion),
            "Update LatentLens to open it.");
    return true;
}

void Database::read(const std::function<void(SQLite::Database &)> &action)
{
    transact(SQLite::TransactionBehavior::DEFERRED, action);
}

void Database::write(const std::function<void(SQLite::Database &)> &action)
{
    transact(SQLite::TransactionBehavior::IMMEDIATE, [&](SQLite::Database &connection) {
        migrate(connection);
        action(connection);
    });
}

void Database::transact(SQLite::TransactionBehavior behaviour,
                        const std::function<void(SQLite::Database &)> &action)
{
    const std::scoped_lock lock(m_mutex);
    try {
        SQLite::Transaction transaction(*m_connection, behaviour);
        action(*m_connection);
        transaction.commit();
    } catch (const SQLite::Exception &exception) {
        fail(exception);
    }
}

void Database::fail(const SQLite::Exception &exception) const
{
    switch (exception.getErrorCode()) {
    case SQLITE_FULL:
        throw writeError(m_file, ENOSPC);
    case SQLITE_READONLY:
        throw writeError(m_file, EACCES);
    case SQLITE_BUSY:
        throw Error(Error::Kind::Storage, m_file, "Another program has kept the project locked for a minute.",
                    "Let it finish, and try again.");
    case SQLITE_CANTOPEN:
    case SQLITE_IOERR:
        throw Error(Error::Kind::Storage, m_file,
                    fmt::format("The project cannot be used: {}.", exception.what()),
                    "Check the folder's permissions and the free space. Finished results are kept.");
    default:
        throw Error(Error::Kind::Storage, m_file,
                    fmt::format("The project is damaged: {}.", exception.what()),
                    "Restore it from a copy, or analyse into a new folder.");
    }
}

} // namespace latentlens
