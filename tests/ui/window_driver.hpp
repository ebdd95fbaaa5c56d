#pragma once

#include <QTemporaryDir>
#include <QWidget>

#include "tests/support/test_support.hpp"
#include "ui/model/session.hpp"

namespace myofield::ui {
class MainWindow;
}

namespace myofield::test {

/// A shown window of 1366 x 768, driven by real mouse and key events. It keeps its settings and
/// autosaves in a scratch folder. Whatever it cannot find or wait for, it throws as an Error.
class WindowDriver {
public:
    /// Windows that are given the same `stateFolder` share settings and autosaves.
    explicit WindowDriver(const QString& stateFolder = {});
    ~WindowDriver();

    ui::MainWindow& window() { return *window_; }
    ui::Session& session();
    ui::Document& document() { return session().document; }

    /// These return once the load has ended.
    void open(const QString& input);
    void openSample();
    void open(Stack stack);

    /// The visible widget with that object name.
    template <class Widget = QWidget>
    Widget* find(const QString& name) {
        return static_cast<Widget*>(findWidget(name, Widget::staticMetaObject));
    }
    /// Clicks the button of that name: a workspace's tab, a tool, "Run" and so on.
    void press(const QString& name);
    /// Chooses the item with that text in the combo box of that name.
    void choose(const QString& name, const QString& text);
    void key(Qt::Key key, Qt::KeyboardModifiers modifiers = {});

    // On the canvas.
    void click(ImagePoint point);
    void drag(const std::vector<ImagePoint>& path, Qt::MouseButton button = Qt::LeftButton,
              const std::function<void()>& beforeRelease = {});
    void wheel(int notches, Qt::KeyboardModifiers modifiers = {});

    /// Runs the event loop until `done` holds.
    void waitUntil(const std::function<bool()>& done, const char* what);
    /// Until the session's jobs and files have ended.
    void waitForJobs();
    /// Triggers that entry of the Export menu, and returns the path that it was given. `choices`
    /// answer the questions that come before the path's.
    QString exportAs(const QString& title, const QString& fileName,
                     const QStringList& choices = {});
    QString scratchPath(const QString& fileName) const;
    /// Lets the layouts come to rest.
    void settle();
    /// Writes NAME.png, of the window by default, if MYOFIELD_TEST_SCREENSHOTS names a folder.
    void screenshot(const QString& name, QWidget* widget = nullptr);

    QStringList failures;  ///< the error messages shown so far
    QStringList warnings;
    QStringList questions;  ///< those asked so far
    QStringList answers;    ///< for the prompts to come: a path, or an answer's text

private:
    QWidget* findWidget(const QString& name, const QMetaObject& type);

    QTemporaryDir scratch_;
    std::unique_ptr<ui::MainWindow> window_;
};

}  // namespace myofield::test
