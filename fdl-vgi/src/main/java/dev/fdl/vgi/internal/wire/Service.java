package dev.fdl.vgi.internal.wire;

import dev.fdl.vgi.internal.protocol.Attaching.AttachReply;
import dev.fdl.vgi.internal.protocol.Attaching.AttachRequest;
import dev.fdl.vgi.internal.protocol.Attaching.CatalogInfo;
import dev.fdl.vgi.internal.protocol.Browsing.CatalogRequest;
import dev.fdl.vgi.internal.protocol.Browsing.MacroInfo;
import dev.fdl.vgi.internal.protocol.Browsing.ScanBranch;
import dev.fdl.vgi.internal.protocol.Browsing.SchemaInfo;
import dev.fdl.vgi.internal.protocol.Browsing.SchemaRequest;
import dev.fdl.vgi.internal.protocol.Browsing.TableInfo;
import dev.fdl.vgi.internal.protocol.Browsing.TableRequest;
import dev.fdl.vgi.internal.protocol.Browsing.ViewInfo;
import dev.fdl.vgi.internal.protocol.Copying.ExecutionRequest;
import dev.fdl.vgi.internal.protocol.Copying.FormatInfo;
import dev.fdl.vgi.internal.protocol.Copying.ProcessRequest;
import dev.fdl.vgi.internal.protocol.FunctionInfo;
import dev.fdl.vgi.internal.protocol.Scanning.BindRequest;
import dev.fdl.vgi.internal.protocol.Scanning.Cardinality;
import dev.fdl.vgi.internal.protocol.Scanning.InitRequest;
import java.util.List;
import java.util.Optional;
import org.apache.arrow.vector.types.pojo.Schema;

/**
 * What a worker does. Any call may reach any of a client's worker processes, so nothing that one
 * call needs may be left in memory by another.
 */
public interface Service {
  List<CatalogInfo> catalogs() throws Exception;

  AttachReply attach(AttachRequest request) throws Exception;

  List<SchemaInfo> schemas(CatalogRequest request) throws Exception;

  List<TableInfo> tables(SchemaRequest request) throws Exception;

  List<ViewInfo> views(SchemaRequest request) throws Exception;

  List<MacroInfo> macros(SchemaRequest request) throws Exception;

  List<FunctionInfo> functions(SchemaRequest request) throws Exception;

  Optional<TableInfo> table(TableRequest request) throws Exception;

  Optional<ViewInfo> view(TableRequest request) throws Exception;

  ScanBranch source(TableRequest request) throws Exception;

  Schema bind(BindRequest request) throws Exception;

  Cardinality cardinality(BindRequest request) throws Exception;

  Reply.Scan init(InitRequest request) throws Exception;

  List<FormatInfo> copyFormats() throws Exception;

  void takeRows(ProcessRequest request) throws Exception;

  /** Must take effect once, however often it is called. */
  void finishCopy(ExecutionRequest request) throws Exception;

  void discardCopy(ExecutionRequest request) throws Exception;

  /** Why the catalog takes no DDL or DML. */
  String readOnlyReason();

  /** What to tell the user of a failure in any of these, or in a scan. */
  String explain(Throwable failure);
}
