# shellcheck shell=bash
# shellcheck disable=SC2154  # cache comes from common.sh
# No registry has QCustomPlot built for Qt 6, so its source is fetched and built with ours.

debian_sha256=b633167e3d4352ea5aa66bb7d51f7db43b82558cdab9231823ae8af338ab22d4
makers_url=https://www.qcustomplot.com/release/2.1.1/QCustomPlot-source.tar.gz
makers_sha256=5e2d22dec779db8f01f357cbdb25e54fbcf971adaee75eae8d7ad2444487182f

# Uses private source lists in the current folder, so it needs no rights and changes nothing on the system.
fetch_from_debian() {
    have apt-get || return
    local file options=(-qq -o Dir::Etc::sourcelist=/dev/null -o "Dir::Etc::sourceparts=$PWD/sources"
        -o "Dir::State::lists=$PWD/lists" -o "Dir::Cache=$PWD/cache" -o "APT::Sandbox::User=$(id -un)")
    mkdir -p sources lists/partial cache
    for file in /etc/apt/sources.list /etc/apt/sources.list.d/*.{list,sources}; do
        [[ -f $file ]] || continue
        sed -E '/^deb-src /d; s/^deb /deb-src /; s/^Types:.*/Types: deb-src/' "$file" >"sources/${file##*/}"
    done
    apt-get "${options[@]}" update >&2 || true
    apt-get "${options[@]}" source --download-only qcustomplot >&2 || return
    for file in qcustomplot_*.orig.tar.gz; do
        [[ -f $file ]] && has_hash "$file" "$debian_sha256" && mv "$file" source.tar.gz && return
    done
    return 1
}

# Prints the folder that holds qcustomplot.h and qcustomplot.cpp.
ensure_qcustomplot() (
    local folder=${QCUSTOMPLOT_SOURCE_DIR:-$cache/qcustomplot} work
    if [[ ! -f $folder/qcustomplot.cpp ]]; then
        [[ -z ${QCUSTOMPLOT_SOURCE_DIR:-} ]] ||
            die "$folder holds no qcustomplot.cpp. Correct QCUSTOMPLOT_SOURCE_DIR, or unset it."
        say "Fetching the source of QCustomPlot"
        work=$(mktemp -d "$cache/qcustomplot.XXXXXX")
        trap 'rm -rf "$work"' EXIT
        cd "$work" || exit
        fetch_from_debian || download "$makers_url" source.tar.gz "$makers_sha256" ||
            die "QCustomPlot could not be fetched. Unpack its source, and name that folder in QCUSTOMPLOT_SOURCE_DIR."
        mkdir unpacked
        tar -xzf source.tar.gz -C unpacked --strip-components=1 || exit
        mv -T unpacked "$folder" || exit
    fi
    realpath "$folder"
)
