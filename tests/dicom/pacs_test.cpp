#include "core/formats/pacs/pacs.hpp"

#include <dcmtk/dcmdata/dcfilefo.h>
#include <dcmtk/dcmdata/dcmetinf.h>
#include <dcmtk/dcmdata/dcxfer.h>

#include <QDirIterator>
#include <QElapsedTimer>
#include <QJsonArray>
#include <QStandardPaths>

#include <csignal>

#include "core/base/text.hpp"
#include "core/formats/dicom/tags.hpp"
#include "core/formats/dicom/toolkit.hpp"
#include "core/formats/files/input.hpp"
#include "core/formats/load.hpp"
#include "tests/dicom/series.hpp"
#include "tests/support/full_disk.hpp"
#include "tests/support/servers.hpp"
#include "tests/support/test_support.hpp"

using namespace myofield;
using namespace myofield::test;
namespace net = dicom::net;
using Action = Relay::Action;

namespace {

const std::string cineUid = "2.25.100";
const std::string otherUid = "2.25.200";
constexpr std::size_t midStudy = 14000;  // bytes from the server, with some of the images in

Series asStudy(Series series, const std::string& uid,
               std::map<std::string, std::string> tags = {}) {
    tags["StudyInstanceUID"] = uid;
    for (DicomFile& file : series) {
        file.name = uid + file.name;
        file.tags["SOPInstanceUID"] += uid.substr(4);
        file.tags["SeriesInstanceUID"] += uid.substr(4);
    }
    return withTags(series, tags);
}

QStringList everythingIn(const Folder& folder) {
    return QDir(QString::fromStdString(folder.path()))
        .entryList(QDir::AllEntries | QDir::Hidden | QDir::NoDotAndDotDot);
}

QStringList pacsWords(int port, const QStringList& rest) {
    return QStringList{"pacs", "--host=127.0.0.1", "--called-ae=ORTHANC", "--port",
                       QString::number(port)} +
           rest;
}

/// Replaces `from`, wherever the server sends it, by as many other bytes.
Relay::Meddler replacing(const std::string& from, const std::string& to) {
    return [=](std::string& packet) {
        for (auto at = packet.find(from); at != std::string::npos; at = packet.find(from, at + 1)) {
            packet.replace(at, from.size(), to);
        }
        return Action::Pass;
    };
}

std::string tagOfFile(const std::string& path, const DcmTagKey& tag) {
    DcmFileFormat file;
    dicom::parseFile(io::readFile(path), file);
    return dicom::textOf(
        tag.getGroup() == 2 ? static_cast<DcmItem&>(*file.getMetaInfo()) : *file.getDataset(), tag);
}

void makeCertificate(const Folder& folder, const QString& name, const QString& host) {
    const QString stem = QString::fromStdString(folder.path()) + '/' + name;
    QProcess openssl;
    openssl.start("openssl", {"req", "-x509", "-newkey", "rsa:2048", "-nodes", "-days", "2",
                              "-subj", "/CN=" + name, "-addext", "subjectAltName=" + host,
                              "-keyout", stem + ".key", "-out", stem + ".crt"});
    QVERIFY(openssl.waitForFinished(-1) && openssl.exitCode() == 0);
}

}  // namespace

class PacsTest : public QObject {
    Q_OBJECT

    std::optional<Orthanc> orthanc_;
    net::Server server_;

    net::Server moving() const {
        net::Server server = server_;
        server.movePort = orthanc_->movePort;
        return server;
    }

    /// What a retrieval of the cine through that relay says. It must leave nothing.
    QString failureThrough(Relay::Meddler meddle, net::Server server) const {
        const Relay relay(orthanc_->port, std::move(meddle));
        const Folder out;
        server.port = relay.port();
        const QString said =
            errorOf([&] { net::retrieve(server, cineUid, {}, out.path("new/study")); });
        return everythingIn(out).isEmpty() && !said.contains('\n') ? said : "something was left";
    }

private Q_SLOTS:
    void initTestCase() {
        SKIP_WITHOUT_ORTHANC();
        server_ =
            loopbackServer(orthanc_.emplace(QJsonObject{{"UnknownSopClassAccepted", true}}).port);
        const Folder files(
            asStudy(makeCine(), cineUid,
                    {{"SpecificCharacterSet", "ISO_IR 192"},
                     {"PatientName", "Müller^Jörg"},
                     {"PatientID", "A1"},
                     {"StudyDate", "20240131"}}) +
            asStudy(makeCine(2, 2, 7) + makeCine(1, 3, 8), otherUid,
                    {{"PatientName", "Doe^Jane"}, {"PatientID", "B2"}, {"StudyDate", "20250601"}}));
        files.write("notes.txt", "not an image");
        const net::Transfer sent = net::store(server_, {files.path()});
        QCOMPARE(sent.instances, 27);
        QCOMPARE(sent.warnings.size(), 1U);
    }

    void findsStudiesAndSeries() {
        const auto found = [&](const net::Query& query) {
            QStringList ids;
            for (const auto& study : net::findStudies(server_, query).studies) {
                ids << study.patientId.c_str();
            }
            return ids.join(' ');
        };
        QCOMPARE(found({}), "B2 A1");
        QCOMPARE(found({.patientName = "Mül*"}), "A1");
        QCOMPARE(found({.patientId = "B?"}), "B2");
        QCOMPARE(found({.firstDate = "2024-02-01"}), "B2");
        QCOMPARE(found({.lastDate = "20240131"}), "A1");
        QCOMPARE(found({.modality = "CT"}), "");
        QCOMPARE(found({.limit = 1}), "B2");
        QVERIFY(net::findStudies(server_, {.limit = 1}).more);
        QVERIFY(!net::findStudies(server_, {.limit = 2}).more);
        VERIFY_ERROR(found({.firstDate = "2024-02-30"}), "is not one");

        const net::StudyRecord cine = net::findStudies(server_, {.patientId = "A1"}).studies.at(0);
        QCOMPARE(cine.patientName, "Müller^Jörg");
        QCOMPARE(cine.date, "2024-01-31");
        QCOMPARE(cine.instances, 20);
        const auto series = net::findSeries(server_, otherUid).series;
        QCOMPARE(series.size(), 2U);
        QCOMPARE(series[1].number, 8);
        QCOMPARE(series[1].instances, 3);
    }

    void retrievesByGetAndByMove() {
        for (const net::Server& server : {server_, moving()}) {
            const Folder out;
            std::pair<int, int> last;
            const net::Observer observer{.progress = [&](int done, int total) {
                last = {done, total};
                VERIFY_ERROR(out.load(), "no DICOM images");  // not before it is whole
            }};
            QCOMPARE(net::retrieve(server, cineUid, {}, out.path("s/"), observer).instances, 20);
            QCOMPARE(last, std::pair(20, 20));
            QVERIFY(out.load().stacks.at(0)->pixels == cinePixels());
            QCOMPARE(everythingIn(out), QStringList{"s"});
            VERIFY_ERROR(net::retrieve(server, cineUid, {}, out.path("s")), "exists already");

            const auto series = net::findSeries(server, otherUid).series;
            QCOMPARE(net::retrieve(server, otherUid, {series[1].uid}, out.path("one")).instances,
                     3);
            QCOMPARE(
                net::retrieve(server, otherUid, {series[1].uid, series[0].uid}, out.path("two"))
                    .instances,
                7);
            VERIFY_ERROR(net::retrieve(server, "2.25.9", {}, out.path("x")), "has no study 2.25.9");
            VERIFY_ERROR(net::retrieve(server, cineUid, {"2.25.9"}, out.path("x")), "no series");
            VERIFY_ERROR(net::retrieve(server, "*", {}, out.path("x")), "not a UID");
        }
    }

    void passesEverySyntaxUnchanged() {
        int number = 300;
        for (const E_TransferSyntax syntax :
             {EXS_LittleEndianImplicit, EXS_BigEndianExplicit, EXS_DeflatedLittleEndianExplicit,
              EXS_RLELossless, EXS_JPEGProcess14SV1, EXS_JPEGLSLossless}) {
            const std::string uid = concat("2.25.", ++number);
            Series series = asStudy(makeCine(2, 1), uid);
            for (DicomFile& file : series) file.syntax = DcmXfer(syntax).getXferID();
            net::store(server_, {Folder(series).path()});
            for (const net::Server& server : {server_, moving()}) {
                const Folder out;
                net::retrieve(server, uid, {}, out.path("s"));
                QVERIFY(out.load().stacks.at(0)->pixels == cinePixels(2, 1));
                if (DcmXfer(syntax).isNotEncapsulated()) continue;
                QCOMPARE(tagOfFile(out.path("s/000001.dcm"), DCM_TransferSyntaxUID),
                         series[0].syntax);
            }
        }
    }

    void passesJpeg2000() {
        SKIP_WITHOUT_DATA("dicom-formats/MR_small_jp2klossless.dcm");
        const std::string file = dataPath("dicom-formats/MR_small_jp2klossless.dcm");
        net::store(server_, {file});
        const Folder out;
        net::retrieve(server_, tagOfFile(file, DCM_StudyInstanceUID), {}, out.path("s"));
        QCOMPARE(tagOfFile(out.path("s/000001.dcm"), DCM_TransferSyntaxUID),
                 "1.2.840.10008.1.2.4.90");
        QVERIFY(out.load().stacks.at(0)->pixels == load::loadStudy(file).stacks.at(0)->pixels);
    }

    void sendsOnlyWhatTheServerTakes() {
        const Orthanc plain({{"AcceptedTransferSyntaxes", QJsonArray{"1.2.840.10008.1.2"}}});
        const net::Server server = loopbackServer(plain.port);
        Series series = asStudy(makeCine(2, 1), cineUid);
        for (DicomFile& file : series) file.syntax = DcmXfer(EXS_JPEGLSLossless).getXferID();
        const Folder good(series);
        const Folder odd(asStudy(makeCine(1, 1), otherUid, {{"SOPClassUID", "2.25.77"}}));
        VERIFY_ERROR(net::store(server, {good.path(), odd.path()}), "does not take 2.25.77");
        const Folder cut;
        const std::string whole = good.read(series[0].name);
        cut.write("cut", whole.substr(0, whole.size() - 20));
        VERIFY_ERROR(net::store(server, {good.path(), cut.path()}), "cut: it is truncated");
        QVERIFY(net::findStudies(server, {}).studies.empty());

        net::store(server, {good.path()});
        const Folder out;
        net::retrieve(server, cineUid, {}, out.path("s"));
        QVERIFY(out.load().stacks.at(0)->pixels == cinePixels(2, 1));
    }

    void namesWhyItCannotConnect() {
        net::Server server = loopbackServer(freePort());
        VERIFY_ERROR(net::echo(server), "cannot connect: connection refused");
        server = server_;
        server.calledTitle = "OTHER";
        VERIFY_ERROR(net::echo(server), "rejected the connection: its AE title is not OTHER");
        server = server_;
        server.callingTitle = "STRANGER";
        VERIFY_ERROR(net::echo(server), "it does not know our AE title, STRANGER");

        const Relay web(orthanc_->port, [](std::string& packet) {
            packet = "HTTP/1.1 400 Bad Request\r\n\r\n";
            return Action::Drop;
        });
        VERIFY_ERROR(net::echo(loopbackServer(web.port())), "did not answer as a DICOM server");
        const Relay mute(orthanc_->port, Relay::after(0, Action::Stall));
        server = loopbackServer(mute.port());
        server.timeoutSeconds = 1;
        VERIFY_ERROR(net::echo(server), "no answer within 1 s");
        const DeafPort deaf;
        server.port = deaf.port();
        VERIFY_ERROR(net::echo(server), "no answer within 1 s");
    }

    void keepsNothingOfABrokenRetrieval() {
        const auto says = [](const QString& said, const char* pattern) {
            return QRegularExpression(pattern).match(said).hasMatch() ||
                   (qWarning() << said, false);
        };
        QVERIFY(
            says(failureThrough(Relay::after(midStudy, Action::Drop), server_),
                 "dropped the connection; [1-9]\\d? of 20 images had arrived, and none was kept"));
        QVERIFY(says(failureThrough(Relay::after(1200, Action::Drop), moving()),
                     "dropped the connection; [1-9]\\d? of 20"));
        net::Server hasty = server_;
        hasty.timeoutSeconds = 2;
        QVERIFY(says(failureThrough(Relay::after(midStudy, Action::Stall), hasty),
                     "no answer within 2 s; [1-9]\\d? of 20"));

        // The count of failed sub-operations.
        using namespace std::string_literals;
        const std::string failed = "\0\0\x22\x10\2\0\0\0"s;
        for (const net::Server& server : {server_, moving()}) {
            QVERIFY(says(failureThrough(replacing(failed + '\0', failed + '\2'), server),
                         "failed to send 2 images"));
        }
        // The same image twenty times is not twenty images.
        const auto sameImage = [](std::string& packet) {
            const auto at = packet.find("\x08\0\x18\0UI"s);
            if (at != std::string::npos)
                packet.replace(at + 8, packet[at + 6], packet[at + 6], '1');
            return Action::Pass;
        };
        QVERIFY(says(failureThrough(sameImage, server_), "fewer images than it announced"));
    }

    void keepsNothingWhereTheServerCannotDeliver() {
        const Folder out;
        Series series = asStudy(makeCine(2, 1), "2.25.400");
        series[1].tags["SOPClassUID"] = "2.25.77";
        net::store(server_, {Folder(series).path()});
        VERIFY_ERROR(net::retrieve(server_, "2.25.400", {}, out.path("s")), "none was kept");
        net::Server server = server_;
        server.movePort = orthanc_->port;
        VERIFY_ERROR(net::retrieve(server, cineUid, {}, out.path("s")), "cannot listen on port");
        server.movePort = freePort();
        VERIFY_ERROR(net::retrieve(server, cineUid, {}, out.path("s")), "it must know MYOFIELD as");
        {
            const FullDisk full(100);
            VERIFY_ERROR(net::retrieve(server_, cineUid, {}, out.path("s")), "/s: File too large");
        }
        QCOMPARE(everythingIn(out), QStringList());
    }

    void takesNoNameAndNoStrangerFromTheServer() {
        const Folder out;
        {
            const std::string uid = asStudy(makeCine(), cineUid)[0].tags["SOPInstanceUID"];
            const Relay relay(orthanc_->port, replacing(uid, "../../" + uid.substr(6)));
            net::retrieve(loopbackServer(relay.port()), cineUid, {}, out.path("a/s"));
        }
        int files = 0;
        for (QDirIterator all(out.path().c_str(), QDir::Files | QDir::Hidden,
                              QDirIterator::Subdirectories);
             all.hasNext(); ++files) {
            QVERIFY(all.next().contains(QRegularExpression("/a/s/0000\\d\\d\\.dcm$")));
        }
        QCOMPARE(files, 20);

        const auto otherStudy = [swap = replacing(cineUid, otherUid)](std::string& packet) {
            return packet.find("\xe0\x7f\x10") != std::string::npos ? swap(packet) : Action::Pass;
        };
        QVERIFY(failureThrough(otherStudy, server_).contains("not of this study"));
    }

    void cancelsWhileTheServerIsSilent() {
        const Relay relay(orthanc_->port, Relay::after(midStudy, Action::Stall));
        const Folder out;
        net::Server server = loopbackServer(relay.port());
        server.timeoutSeconds = 3600;
        // Only a wait leaves so long between two questions.
        QElapsedTimer sinceAsked;
        sinceAsked.start();
        const net::Observer observer{[&] { return sinceAsked.restart() >= 40 && relay.stalled(); }};
        VERIFY_ERROR(net::retrieve(server, cineUid, {}, out.path("s"), observer), "cancelled");
        QCOMPARE(everythingIn(out), QStringList());
    }

    void saysHowMuchOfASendWasConfirmed() {
        const Relay relay(orthanc_->port, Relay::after(700, Action::Drop));
        const Folder files(asStudy(makeCine(), "2.25.500"));
        const QString told =
            errorOf([&] { net::store(loopbackServer(relay.port()), {files.path()}); });
        QVERIFY2(told.contains(
                     QRegularExpression("dropped the connection; it had confirmed [1-9] of 20")),
                 qPrintable(told));
        using namespace std::string_literals;
        const std::string status = "\0\0\0\x09\2\0\0\0\0"s;
        const Relay full(orthanc_->port, replacing(status + '\0', status + '\xa7'));
        VERIFY_ERROR(net::store(loopbackServer(full.port()), {files.path()}),
                     "out of resources (status A700); it had confirmed 0 of 20");
    }

    void leavesNoStudyAfterASignal() {
        const Folder out;
        const QStringList get{"get", "--study", cineUid.c_str(), "-o", out.path("s").c_str()};
        for (const int signal : {SIGINT, SIGKILL}) {
            const Relay relay(orthanc_->port, Relay::after(midStudy, Action::Stall));
            QProcess cli;
            cli.setChildProcessModifier([] { std::signal(SIGINT, SIG_DFL); });
            cli.start(QCoreApplication::applicationDirPath() + "/../bin/myofield-cli",
                      pacsWords(relay.port(), get + QStringList{"--timeout=3600"}));
            const auto begun = [&] {
                return QDirIterator(out.path().c_str(), QDir::Files | QDir::Hidden,
                                    QDirIterator::Subdirectories)
                    .hasNext();
            };
            QTRY_VERIFY_WITH_TIMEOUT(relay.stalled() && begun(), 60000);
            ::kill(static_cast<pid_t>(cli.processId()), signal);
            QVERIFY(cli.waitForFinished(60000));
            QCOMPARE(everythingIn(out).size(), signal == SIGKILL ? 1 : 0);
            VERIFY_ERROR(out.load(), "no DICOM images");
        }
        VERIFY_ERROR(load::loadStudy(out.path(everythingIn(out)[0].toStdString())),
                     "no DICOM images");
        QCOMPARE(runCli(pacsWords(orthanc_->port, get)).status, 0);
        QCOMPARE(everythingIn(out), QStringList{"s"});
    }

    void verifiesCertificates() {
        if (QStandardPaths::findExecutable("openssl").isEmpty()) QSKIP("openssl is not installed");
        const Folder keys;
        makeCertificate(keys, "pacs", "IP:127.0.0.1");
        makeCertificate(keys, "us", "DNS:reader.invalid");
        const Orthanc secure({{"DicomTlsEnabled", true},
                              {"DicomTlsCertificate", keys.path("pacs.crt").c_str()},
                              {"DicomTlsPrivateKey", keys.path("pacs.key").c_str()},
                              {"DicomTlsTrustedCertificates", keys.path("us.crt").c_str()}});
        net::Server good = loopbackServer(secure.port);
        VERIFY_ERROR(net::echo(good), "whether it needs TLS");
        good.tls = true;
        VERIFY_ERROR(net::echo(good), "certificate is not trusted (self-signed");
        good.trustedFile = keys.path("pacs.crt");
        VERIFY_ERROR(net::echo(good), "TLS");
        good.certificateFile = keys.path("us.crt");
        good.keyFile = keys.path("pacs.key");
        VERIFY_ERROR(net::echo(good), "as our private key");
        good.keyFile = keys.path("us.key");
        net::store(good, {Folder(asStudy(makeCine(), cineUid)).path()});
        for (const int movePort : {0, secure.movePort}) {
            const Folder out;
            good.movePort = movePort;
            net::retrieve(good, cineUid, {}, out.path("s"));
            QVERIFY(out.load().stacks.at(0)->pixels == cinePixels());
        }
        net::Server wrong = good;
        wrong.host = "localhost";
        VERIFY_ERROR(net::echo(wrong), "hostname mismatch");
        wrong = good;
        wrong.port = orthanc_->port;
        wrong.timeoutSeconds = 1;
        QVERIFY(!errorOf([&] { net::echo(wrong); }).isEmpty());  // it never falls back to plain
    }

    void refusesWrongUsage() {
        QVERIFY(runCli({"pacs", "echo"}).refused(2, "--host is required"));
        const int port = freePort();
        QVERIFY(runCli(pacsWords(port, {"fetch"})).refused(2, "not 'fetch'"));
        QVERIFY(runCli(pacsWords(port, {"get", "--patient-id=1"})).refused(2, "does not apply"));
        QVERIFY(runCli(pacsWords(port, {"echo", "--tls-ca=x"})).refused(2, "TLS is off"));
        QVERIFY(runCli(pacsWords(port, {"send"})).refused(2, "name the files"));
        QVERIFY(runCli(pacsWords(port, {"echo"})).refused(1, "connection refused"));
    }

    void aStudyComesAndItsSegGoesBack() {
        const Folder work;
        const auto path = [&](const char* name) { return QString::fromStdString(work.path(name)); };
        const auto pacs = [&](const QStringList& words) {
            return runCli(pacsWords(orthanc_->port, words + QStringList{"--json"})).json();
        };
        QCOMPARE(runCli({"phantom", "--phases=4", "--size=128", "-o", path("phantom")}).status, 0);
        QVERIFY(pacs({"echo"}).contains("server"));
        const int images = pacs({"send", path("phantom/dicom")})["instances"].toInt();
        QVERIFY(images > 20);

        const QJsonArray studies = pacs({"find", "--patient-id=MYOFIELD-*"})["studies"].toArray();
        QCOMPARE(studies.size(), 1);
        const QString uid = studies[0]["study_uid"].toString();
        QCOMPARE(pacs({"get", "--study", uid, "-o", path("study")})["instances"].toInt(), images);
        QCOMPARE(runCli({"analyze", path("study"), "-o", path("result"), "--model=none"}).status,
                 0);
        for (const char* format : {"seg", "rtstruct"}) {
            QCOMPARE(runCli({"export", path("result/study.myofield"), "--format", format, "-o",
                             path(format)})
                         .status,
                     0);
        }
        QCOMPARE(pacs({"send", path("seg"), path("rtstruct")})["instances"].toInt(), 2);

        QMap<QString, QString> seriesOf;
        const QJsonArray listed = pacs({"find", "--study", uid})["series"].toArray();
        for (const QJsonValue series : listed) {
            seriesOf[series["modality"].toString()] = series["series_uid"].toString();
        }
        QCOMPARE(seriesOf.keys(), (QStringList{"MR", "RTSTRUCT", "SEG"}));
        pacs({"get", "--study", uid, "--series", seriesOf["SEG"], "-o", path("back")});
        const std::string sent = work.read("seg");
        constexpr std::size_t fileHeader = 500;
        QVERIFY(work.read("back/000001.dcm").ends_with(sent.substr(sent.size() / 2 + fileHeader)));
        QCOMPARE(tagOfFile(work.path("back/000001.dcm"), DCM_SOPInstanceUID),
                 tagOfFile(work.path("seg"), DCM_SOPInstanceUID));
    }
};

QTEST_GUILESS_MAIN(PacsTest)
#include "pacs_test.moc"
