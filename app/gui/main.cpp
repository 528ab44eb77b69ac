#include "app/gui/MainWindow.h"
#include "app/gui/Preferences.h"
#include "core/base/Files.h"
#include "core/base/WriteGuard.h"
#include "core/verbs/OpenParameters.h"
#include "widgets/space/Graphics.h"
#include "widgets/state/Strings.h"

#include <QApplication>
#include <QCommandLineParser>

#include <clocale>
#include <csignal>
#include <iostream>

using namespace latentlens;

namespace {

constexpr int couldNotEvaluate = 2;

Arguments parseArguments()
{
    QCommandLineParser parser;
    parser.addHelpOption();
    for (const Parameter &parameter : openParameters()) {
        if (parameter.positional)
            parser.addPositionalArgument(qs(parameter.placeholder), qs(parameter.help));
        else
            parser.addOption({qs(parameter.name), qs(parameter.help),
                              parameter.type == Parameter::Type::Flag ? "" : "value"});
    }
    parser.process(QCoreApplication::arguments());
    Arguments arguments;
    for (const QString &name : parser.optionNames())
        arguments.set(name.toStdString(), name == "sample" ? "true" : parser.value(name).toStdString());
    for (const QString &project : parser.positionalArguments())
        arguments.add("project", project.toStdString());
    return arguments.checked(openParameters());
}

void fail(const Error &error)
{
    std::cerr << "error: " << error.what() << '\n';
    QCoreApplication::exit(couldNotEvaluate);
}

void saveWhenSettled(MainWindow &window, const std::string &file)
{
    checkWritable(file);
    QObject::connect(&window.workspace(), &Workspace::failed, &window, fail);
    auto *timer = new QTimer(&window);
    QObject::connect(timer, &QTimer::timeout, &window, [&window, file, quietTicks = 0]() mutable {
        // Painting asks for thumbnails, so one quiet moment is not enough.
        quietTicks = window.isSettled() ? quietTicks + 1 : 0;
        if (quietTicks != 5)
            return;
        if (window.grab().save(qs(file)))
            QCoreApplication::quit();
        else
            fail({Error::Kind::Storage, file, "The picture cannot be written.",
                  "Give a .png file in a folder that you may write to."});
    });
    timer->start(50);
}

int run(const Arguments &arguments)
{
    const std::string theme = arguments.text("theme");
    Theme::apply(theme.empty()     ? preferences::theme()
                 : theme == "dark" ? Theme::Mode::Dark
                                   : Theme::Mode::Light);
    MainWindow window;
    if (const std::vector sides = arguments.numbers("window-size"); !sides.empty())
        window.resize(int(sides.front()), int(sides.back()));
    if (arguments.has("screenshot"))
        saveWhenSettled(window, arguments.text("screenshot"));
    window.showPage(qs(arguments.text("page")));
    window.show();
    if (arguments.has("project"))
        window.workspace().open(arguments.text("project"));
    else if (arguments.flag("sample"))
        window.openSample();
    return QApplication::exec();
}

/// Qt would abort, with a core dump, where it cannot reach a display.
void exitOnFatalMessage()
{
    static const QtMessageHandler ordinary =
        qInstallMessageHandler([](QtMsgType type, const QMessageLogContext &context, const QString &text) {
            if (type != QtFatalMsg || !text.contains("platform plugin"))
                return ordinary(type, context, text);
            std::cerr << "error: There is no display to open the window on.\n"
                         "       Run it on a desktop or under xvfb-run. The other verbs need no display.\n";
            std::_Exit(couldNotEvaluate);
        });
}

} // namespace

int main(int argc, char **argv)
{
    std::signal(SIGXFSZ, SIG_IGN);
    exitOnFatalMessage();
    prepareGraphics();
    const QApplication application(argc, argv);
    // Qt adopts the user's locale, under which libraries would read "0.5" as 0.
    std::setlocale(LC_NUMERIC, "C");
    try {
        return run(parseArguments());
    } catch (...) {
        fail(currentError());
        return couldNotEvaluate;
    }
}
