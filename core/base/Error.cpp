#include "core/base/Error.h"

#include <new>

namespace latentlens {

Error currentError()
{
    const std::string report =
        "This is a fault in LatentLens; please report it with the command that you ran.";
    try {
        throw;
    } catch (const Error &error) {
        return error;
    } catch (const std::bad_alloc &) {
        return {Error::Kind::Limit,
                {},
                "The machine ran out of memory.",
                "Close other programs, or choose a smaller layer or data set."};
    } catch (const std::filesystem::filesystem_error &error) {
        return {Error::Kind::Storage, error.path1(), error.code().message() + ".",
                "Check the path, its permissions and the free space."};
    } catch (const std::exception &error) {
        // Libraries append their back-traces after the first line.
        const std::string text = error.what();
        return {Error::Kind::Internal, {}, text.substr(0, text.find('\n')), report};
    } catch (...) {
        return {Error::Kind::Internal, {}, "An unknown error occurred.", report};
    }
}

} // namespace latentlens
