// How the Check page opens and saves files and folders.
#include "ui/check/CheckPage.h"
#include "ui/check/FolderList.h"
#include "ui/widgets/Prompts.h"
#include "ui/widgets/Words.h"

#include <QFileInfo>
#include <QTextDocument>

namespace weft::ui {

Result<std::string> CheckPage::readBytes(const std::string& file) {
    return readFile(file, largestEditedJob).and_then([&file](std::string bytes) -> Result<std::string> {
        if (bytes.find('\0') != std::string::npos)
            return fail("this is not UTF-8 text, so the editor cannot hold it", file);
        return bytes;
    });
}

Names CheckPage::desk() const {
    const std::string kept = m_folder.empty() ? m_path.toStdString() : m_folder;
    return kept.empty() ? Names() : Names{kept};
}

void CheckPage::openFile(const QString& path) {
    read(path, [this] { session().showPage(objectName()); });
}

void CheckPage::restoreDesk(const Names& kept) {
    if (bytes().empty() && !m_loader.isBusy() && QFileInfo::exists(qs(kept.front())))
        read(qs(kept.front()), [] {});
}

void CheckPage::read(const QString& path, const Then& then) {
    if (QFileInfo(path).isDir())
        return openFolder(path, then);
    m_loader.run([file = path.toStdString()] { return readBytes(file); },
                 [this, path, then](const Result<std::string>& bytes) {
                     if (!bytes)
                         return session().complain(bytes.error());
                     leave([this, path, then, text = *bytes] {
                         load(QFileInfo(path).absoluteFilePath(), text);
                         then();
                     });
                 });
}

void CheckPage::openFolder(const QString& path, const Then& then) {
    m_loader.abandon();
    leave([this, path, then] {
        load({}, {});
        setFolder(QFileInfo(path).canonicalFilePath().toStdString());
        showHeadline();
        recheck();
        then();
    });
}

void CheckPage::setFolder(const std::string& folder) {
    m_folder = folder;
    m_files->present(nullptr, folder);
    m_files->setVisible(!folder.empty());
    m_editor->setReadOnly(!folder.empty());
    m_editor->setPlaceholderText(
        folder.empty() ? tr("Paste, drop or type a job here: an sbatch or shell script, an env file, nccl.conf, a "
                            "Dockerfile or a Kubernetes manifest.")
                       : QString());
}

void CheckPage::showFileOfFolder(const std::string& file, int line) {
    if (file == fileName() || !QFileInfo(qs(file)).isFile())
        return;
    for (std::size_t i = 0; line == 0 && m_checked && i < m_checked->verdict().findings.size(); ++i)
        if (const Span& where = m_checked->verdict().findings[i].where; where.file == file)
            line = where.line;
    const auto show = [this, file, line](const std::string& text) {
        // With no edit to lose and no check under way, the verdict on the folder stands.
        const bool stands = m_checked && !m_checker.isBusy() && !m_editor->document()->isModified();
        m_isTurningToFile = true;
        load(qs(file), text);
        m_isTurningToFile = false;
        m_editor->setReadOnly(false);
        m_editor->goToLine(line);
        m_files->choose(file);
        ask(stands ? m_checked->whole : nullptr);
    };
    m_loader.run([file] { return readBytes(file); },
                 [this, show](const Result<std::string>& bytes) {
                     m_files->choose(fileName());
                     if (!bytes)
                         return session().complain(bytes.error());
                     leave([show, text = *bytes] { show(text); });
                 });
}

QString CheckPage::subject() const {
    const auto shortName = [](const std::string& path) { return qs(quote(baseName(path))); };
    QString text = m_path.isEmpty() && m_name.isEmpty() ? tr("New job") : shortName(fileName());
    if (m_editor->document()->isModified() && !m_isLab)
        text += tr(", not saved");
    if (!m_folder.empty())
        text = tr("Folder %1").arg(shortName(m_folder)) +
               (m_editor->document()->isModified() ? tr(", with %1").arg(text) : QString());
    if (!m_checked || !m_checked->whole->project)
        return text;
    const Project& project = *m_checked->whole->project;
    text += tr(". Project file %1").arg(qs(quote(project.folder.filename().string() + "/" + projectFileName)));
    if (project.cluster.empty())
        return text;
    return text + (m_checked->whole->projectsCluster ? tr(", with its cluster %1").arg(shortName(project.cluster))
                                                     : tr(", with the open cluster in place of its own"));
}

void CheckPage::save(bool askName, const Then& then) {
    const QString path =
        askName || m_path.isEmpty()
            ? askFileToSave(this, tr("Save the job"),
                            m_path.isEmpty() && m_name.isEmpty() ? QStringLiteral("job.sh") : qs(fileName()))
            : m_path;
    if (path.isEmpty())
        return;
    const auto onDisk = readFile(path.toStdString(), largestEditedJob);
    if (!askName && path == m_path && onDisk && *onDisk != m_fileBytes &&
        !askToGoOn(this, tr("This file has changed since it was opened."), path, tr("Overwrite")))
        return;
    const std::string text = bytes();
    if (!session().tellSaved(path, editFiles({{path.toStdString(), path == m_path ? m_fileBytes : "", text}})))
        return;
    m_path = path;
    m_fileBytes = text;
    m_editor->document()->setModified(false);
    recheck();
    if (then)
        then();
}

void CheckPage::leave(const Then& then) {
    if (m_isLab || !m_editor->document()->isModified() || m_editor->document()->isEmpty())
        return then();
    askBeforeLosing(
        this, tr("Save the changes to the job first?"), [this](const Then& next) { save(false, next); }, then);
}

} // namespace weft::ui
