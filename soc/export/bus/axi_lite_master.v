    reg aw_sent = 0, w_sent = 0, ar_sent = 0;
    wire awready, wready, arready, bvalid, rvalid;
    assign done = bvalid || rvalid;
    always @(posedge clk) begin
        aw_sent <= write && !done && (aw_sent || awready);
        w_sent <= write && !done && (w_sent || wready);
        ar_sent <= read && !done && (ar_sent || arready);
    end

    ${module} core (
        .aclk(clk),
        .aresetn(!rst),
        .s_axi_awaddr(address),
        .s_axi_awvalid(write && !aw_sent),
        .s_axi_awready(awready),
        .s_axi_wdata(data),
        .s_axi_wstrb(4'hf),
        .s_axi_wvalid(write && !w_sent),
        .s_axi_wready(wready),
        .s_axi_bresp(),
        .s_axi_bvalid(bvalid),
        .s_axi_bready(1'b1),
        .s_axi_araddr(address),
        .s_axi_arvalid(read && !ar_sent),
        .s_axi_arready(arready),
        .s_axi_rdata(read_data),
        .s_axi_rresp(),
        .s_axi_rvalid(rvalid),
        .s_axi_rready(1'b1),
        .irq(irq)
    );
